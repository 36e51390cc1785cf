"""Neural networks: their trainers and searches, and the fitted networks as plain arrays."""
