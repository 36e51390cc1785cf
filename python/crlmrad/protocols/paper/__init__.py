"""The `paper` protocol: the published procedure, optimism and all."""
