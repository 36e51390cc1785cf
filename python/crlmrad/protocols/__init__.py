"""The two protocols. Each owns its inclusion, its order of preparation and its choice."""
