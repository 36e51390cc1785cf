"""The fast engine. Arrays and spacings are in NumPy's z, y, x order throughout."""
