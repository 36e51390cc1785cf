"""What is computed from a model's predictions: metrics, intervals, prognosis, transfer."""
