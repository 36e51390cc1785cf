# Written by tools/schema.py from the Python package. Do not edit by hand.

format_version <- 2

key_columns <- c(
  "protocol", "endpoint", "feature_set", "reduced", "model", "voting"
)

text_columns <- c(
  "cohort", "patient", "endpoint", "feature_set", "source", "feature", "displaced_by", "term",
  "variable", "level", "step", "scanner", "hospital", "kernel", "warnings", "parameter",
  "parameters", "range", "group", "liver_drawn_by", "caveat"
)

result_stems <- c(
  "cohort", "flow", "problems", "regions", "pruning", "stability", "search_space", "search",
  "performance", "predictions", "selection", "comparison", "folds", "importance", "shap", "cox",
  "calibration", "calibration_curve", "decision_curve", "survival_performance", "risk_groups",
  "risk_group_members", "subgroups", "control", "shift", "published", "adjusted", "equation",
  "baseline", "scores", "repeats", "hospitals", "each_lesion"
)

model_names <- c(
  base = "Base model", radiomic = "Radiomic score", combined = "Combined model", lda = "LDA",
  logit = "Logistic regression", naive_bayes = "Naive Bayes", random_forest = "Random forest",
  gradient_boosting = "Gradient boosting", tabnet = "TabNet", mlp_sklearn = "MLP (scikit-learn)",
  mlp_ga = "MLP (genetic)", mlp_bayes = "MLP (Bayesian)", cox_net = "Elastic-net Cox",
  survival_forest = "Survival forest", average = "Average of leading models", size = "Lesion size",
  clinical = "Clinical model", clinical_mlp = "Clinical MLP",
  clinical_radiomics = "Clinical plus radiomics"
)

feature_set_names <- c(
  lmax = "L-MAX", ratio = "RATIO", lesions = "LESIONS", rim = "RIM", background = "L-BKG",
  burden = "BURDEN"
)
