"""The layout of a results folder. `tools/schema.py` writes it out for R, as R/results-schema.R."""

FORMAT_VERSION = 2

# fmt: off
TABLES = (
    "cohort", "flow", "problems", "regions", "pruning", "stability", "search_space", "search",
    "performance", "predictions", "selection", "comparison", "folds", "importance", "shap", "cox",
    "calibration", "calibration_curve", "decision_curve", "survival_performance", "risk_groups",
    "risk_group_members", "subgroups", "control", "shift", "published", "adjusted", "equation",
    "baseline", "scores", "repeats", "hospitals", "each_lesion",
)
TEXT_COLUMNS = (
    "cohort", "patient", "endpoint", "feature_set", "source", "feature", "displaced_by", "term",
    "variable", "level", "step", "scanner", "hospital", "kernel", "warnings", "parameter",
    "parameters", "range", "group", "liver_drawn_by", "caveat",
)
"""Users choose these columns' values, so "007", "NA" and "true" are no numbers, gaps or flags."""
PERFORMANCE_COLUMNS = (
    "cohort", "metric", "estimate", "estimate_corrected", "lower", "upper", "n", "selected",
    "events", "event_rate", "corrected_lower", "corrected_upper",
)
# fmt: on
