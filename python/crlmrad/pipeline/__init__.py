"""The order of the work, its cache and its workers."""
