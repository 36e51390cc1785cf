"""The frozen model, and new patients: their risks, pages and validation."""
