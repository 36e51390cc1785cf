"""The study file: its settings, its syntax and its first draft."""
