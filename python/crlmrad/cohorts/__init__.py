"""Clinical and feature tables, joined into checked cohorts."""
