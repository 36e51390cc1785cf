"""Feature maps: each feature computed in a small kernel around every voxel of a region."""
