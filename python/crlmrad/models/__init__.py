"""The registry of models, and their preparation, fitting and explanation."""
