# Cutpoints and hazard ratios from the raw tables, with no code of the product.
arguments <- commandArgs(trailingOnly = TRUE)
patients <- read.csv(arguments[1], check.names = FALSE)
asked <- read.csv(arguments[2])
for (row in seq_len(nrow(asked))) {
  value <- patients[[paste0("tumor_", asked$feature[row])]]
  if (asked$feature_set[row] == "ratio") {
    value <- value / patients[[paste0("liver_", asked$feature[row])]]
  }
  time <- patients[[asked$time[row]]]
  data <- data.frame(time, event = patients[[asked$event[row]]], value)
  cut <- survminer::surv_cutpoint(data[patients$discovery == 1, ], "time", "event", "value")
  asked$cutpoint[row] <- cut$cutpoint$cutpoint
  data$high <- value > cut$cutpoint$cutpoint
  fit <- survival::coxph(survival::Surv(time, event) ~ high, data[patients$discovery == 0, ])
  asked[row, c("hr", "lower", "upper")] <- exp(c(coef(fit), confint(fit)))
  asked$p[row] <- summary(fit)$coefficients[, "Pr(>|z|)"]
}
write.csv(asked, arguments[3], row.names = FALSE)
