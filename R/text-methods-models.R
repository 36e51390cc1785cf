# The Methods from the models on. A step is described only if its results are there.

models_run <- function(results, protocol = protocols_run(results)) {
  unique(rows_where(results$performance, protocol = protocol)$model)
}

model_words <- c(
  lda = "LDA", logit = "logistic regression", naive_bayes = "naive Bayes",
  gradient_boosting = "gradient boosting", cox_net = "the elastic-net Cox model",
  survival_forest = "the survival forest"
)

text_methods_models <- function(report) {
  results <- report$results
  keys <- unique(rows_where(results$performance, protocol = report$protocol)[key_columns])
  models <- unique(keys$model)
  radiomic <- keys[keys$feature_set != "none", ]
  searched <- setdiff(radiomic$model, c("average", "clinical_radiomics"))
  timed <- intersect(c("cox_net", "survival_forest"), models)
  rescaled <- intersect(setdiff(names(model_words), "survival_forest"), models)
  size <- results$run$settings[["size"]] %||% "the volume of L-MAX"
  paragraphs(
    sentences(
      sprintf(
        "We fitted %s of radiomic model%s to %s (%s), for each endpoint.",
        counted(length(searched), "kind"), see(report, "table_searches"),
        counted(length(unique(features_label(radiomic))), "feature table"),
        paste(unique(features_label(radiomic)), collapse = "; ")
      ),
      if (any(keys$reduced)) {
        "Pruning kept features so that every pair had an absolute Spearman correlation under 0.5."
      },
      if (length(timed)) {
        paste("The censored times were used by", paste0(in_words(model_words[timed]), "."))
      },
      if (length(rescaled)) {
        paste(
          "The scores of", in_words(model_words[rescaled]), "were rescaled to risks on the",
          "held-out predictions of their tuning folds, which leaves their order unchanged."
        )
      },
      if (any(keys$voting != "none")) {
        "The best network of a genetic or Bayesian search was refitted on five folds, and those five
        networks also voted, by mean risk (soft) or by class (hard)."
      },
      if ("average" %in% models) {
        "The average took the mean risk of up to three models that led in a table's inner folds."
      },
      if ("size" %in% models) {
        sprintf(
          "Lesion size (%s) alone was a baseline. Its risks were held to the order of size, across
          folds too, so its AUC is that of size itself.", plain(size)
        )
      },
      if ("clinical" %in% models) {
        "The clinical model was a logistic regression on the clinical predictors."
      },
      if ("clinical_mlp" %in% models) {
        "The clinical MLP had one hidden layer of two neurons on the clinical predictors."
      },
      if ("clinical_radiomics" %in% models) {
        "Clinical plus radiomics was a logistic regression, with weights held at zero or above, on
        the log odds of the clinical model and of the radiomic model that led in the inner folds."
      }
    ),
    if (report$protocol == "sound") sound_paragraphs(report) else paper_paragraph(report),
    if (length(protocols_run(results)) > 1) {
      "The published procedure was run as well; its optimistic results are in the supplement."
    }
  )
}

sound_paragraphs <- function(report) {
  run <- report$results$run
  c(
    sentences(
      sprintf(
        "Performance in discovery was estimated by stratified, nested cross-validation, with %s
        outer folds and %s inner folds for tuning by AUC.",
        run$design$outer_folds, run$design$inner_folds
      ),
      "Median imputation, clipping of radiomic features at the 5% and 95% quantiles, removal of
      constant features, standardisation and any pruning were fitted inside each training fold.",
      if (isTRUE(run$settings$smote)) {
        "So was SMOTE [@chawla2002], whose synthetic rows were never scored."
      } else {
        "The classes were not resampled."
      },
      if (isTRUE(run$settings$combat)) combat_sentences(report$results),
      "The threshold maximised Youden's index in the inner folds [@youden1950].",
      if (any(report$results$performance$voting == "hard")) "A hard vote used its majority."
    ),
    sentences(
      "For each endpoint, the candidates were grouped from simplest to most complex: size; the
      clinical model; linear models and naive Bayes; combinations; trees; networks. Each group's
      out-of-fold AUCs were lowered by a bootstrap estimate of the luck in being its best. We then
      selected the simplest candidate within one standard error (of the paired difference) of the
      highest. The same rule picked each feature set's leading model.",
      "\u201cThe radiomic model\u201d is the selected one if that uses radiomics alone, and
      otherwise the leading model of highest AUC.",
      "The selected model's AUC was corrected for that choice by repeating it in bootstrap samples
      [@tsamardinos2018].",
      if (length(cohorts_in_role(report$results, "validation"))) {
        "Models were refitted on all of discovery and frozen; no validation outcome had a part in
        any fit or choice."
      }
    )
  )
}

combat_sentences <- function(results) {
  discovery <- rows_where(results$cohort, cohort = cohorts_in_role(results, "discovery"))
  sentences(
    if (length(unique(discovery[["scanner"]])) > 1) {
      "Inside each training fold, ComBat [@johnson2007] harmonised the scanners that had at least 10
      patients there, blind to outcomes."
    } else {
      "ComBat [@johnson2007] had no scanners to tell apart in discovery."
    },
    if (length(cohorts_in_role(results, "validation"))) {
      "Each validation cohort was aligned to discovery from its own features, as one new hospital."
    },
    "Cutpoints, Cox models and feature shift used the values before harmonisation."
  )
}

paper_paragraph <- function(report) {
  validated <- length(cohorts_in_role(report$results, "validation")) > 0
  sentences(
    "The paper protocol follows the published procedure [@brunetti2026], and **its estimates are
    optimistic**. Median imputation, standardisation, SMOTE [@chawla2002], clipping at the 5% and
    95% quantiles and any pruning were done once, on the whole discovery cohort, so that synthetic
    neighbours of a test patient were among the training rows. Models were tuned on the five folds
    that are reported, networks were stopped on them, and ensembles scored their own training
    rows.",
    if (report$protocol != "paper") plain(follow_up_sentences(report$results, "paper")),
    "The model selected was the MLP (without MLPs, the model) of highest AUC",
    if (validated) "in the first validation cohort, which is thus no independent test.",
    if (!validated) "over the folds.",
    "The threshold was 0.5, and a hard vote's AUC is that of its 0/1 decision.",
    "Intervals are 95% t intervals over the five folds, or in validation over their five models.",
    if (!is.null(rows_where(report$results$comparison, protocol = "paper"))) {
      "Each feature set's best single MLP (without MLPs, model) was compared with the clinical MLP
      by Wilcoxon's signed-rank and rank-sum tests over the folds."
    }
  )
}

text_methods_statistics <- function(report) {
  results <- report$results
  ran <- function(stem) !is.null(results[[stem]])
  paragraphs(
    sentences(
      "Discrimination was measured by the area under the receiver operating characteristic curve
      (AUC), which needs no threshold, and under the precision-recall curve (AUPRC), and by
      accuracy, sensitivity and specificity.",
      if (report$protocol == "sound") {
        sprintf(
          "Confidence intervals (CI) are at 95%%. They and the paired tests are DeLong's for the AUC
          [@delong1988; @robin2011], and otherwise from %s bootstrap samples of patients.",
          print_count(results$run$design$bootstraps)
        )
      },
      if (ran("calibration")) "Calibration was judged by curve, slope, intercept and Brier score.",
      if (ran("decision_curve")) "Clinical use was judged by net benefit [@vickers2006].",
      if (ran("survival_performance")) {
        "Risks were related to the time to event by Harrell's C-index [@harrell1982] and by the
        time-dependent AUC, weighted for censoring."
      },
      if (ran("risk_groups")) "Risk groups were split at the median out-of-fold risk in discovery.",
      if (ran("subgroups")) "The AUC was also estimated within scanners or subgroups.",
      if (ran("control")) {
        sprintf(
          "As a control, the radiomic model (of an average, its leading member) was tuned and
          cross-validated again on %s of the outcomes.",
          counted(length(unique(results$control$shuffle)), "shuffle")
        )
      }
    ),
    sentences(
      if (ran("importance")) {
        paste(
          "SHAP [@lundberg2017] ranked the features of the",
          if (report$protocol == "sound") "radiomic" else "selected",
          "model by their mean absolute value in discovery. The values are interventional, on the
          scale of risk, against an aggregate background. They are exact for forests and for up to
          eight features, and otherwise approximate."
        )
      },
      if (ran("cox")) {
        c(
          "Up to 20 leading features were each cut at the maximally selected rank statistic in
          discovery [@lausen1992], and high was compared with low by Cox regression [@cox1972]",
          if (all(results$cox$in_sample)) "in those same patients," else "in validation,",
          "with p adjusted for the false discovery rate [@benjamini1995] and a test of proportional
          hazards [@grambsch1994]."
        )
      },
      sprintf(
        "The analysis ran in crlmrad with seed %s and the %s search budget%s.",
        results$run$settings$seed, results$run$settings$budget, see(report, "table_versions")
      ),
      sprintf(
        "The supplement maps the report to TRIPOD+AI [@collins2024], CLEAR [@kocak2023] and METRICS
        [@kocak2024]%s.",
        see(report, paste0("table_checklist_", c("tripod_ai", "clear", "metrics")))
      )
    )
  )
}

text_supplement <- function(report) {
  show_sections(report, level = 2, openings = list(
    "The paper protocol" = paper_paragraph(report),
    Checklists = sentences(
      "Items go by their published numbers, with topics in our own words: consult the checklists
      themselves for their wording. \u201cMet\u201d means that this run produced what the item asks
      for, not that the study is free of bias. No METRICS score is given, as it needs the authors'
      items too."
    )
  ))
}
