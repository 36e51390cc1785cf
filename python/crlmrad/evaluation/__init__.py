"""The two protocols, and what is computed from their predictions."""
