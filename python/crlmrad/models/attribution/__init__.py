"""The ways in which `models.shapley` computes Shapley values against one reference row."""
