"""The order of the stages of `run`, `check` and `extract`, and nothing else."""
