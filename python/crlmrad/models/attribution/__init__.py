"""How `models.shapley` gets its values: exactly from the shap package, or else by sampling."""
