"""Preparation, estimators, searches, ensembles and the frozen model."""
