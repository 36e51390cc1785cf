"""From a region of a CT to its radiomic features."""
