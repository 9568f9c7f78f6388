"""Trains the HTML reader's scorer. `python -m scripts.train_scorer` is the command."""

import os

# With one thread, sums are made in one order, so a rebuild gives the same weights.
os.environ["OMP_NUM_THREADS"] = os.environ["OPENBLAS_NUM_THREADS"] = "1"
