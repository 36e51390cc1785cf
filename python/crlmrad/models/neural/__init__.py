"""Neural networks: their trainers and searches, and the fitted networks as plain arrays."""

import os

# oneDNN's kernels are slower at these sizes, and round otherwise than those of a study's workers.
os.environ.setdefault("TF_ENABLE_ONEDNN_OPTS", "0")
