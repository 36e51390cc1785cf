"""From a cohort's cases to its tables of features, as cached tasks."""
