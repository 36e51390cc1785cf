"""A first study file, drafted from the data for the user to correct."""
