"""Tokenizers, encoders, and the runners that execute a network."""

import os

# By default torch's idle threads spin for so long that any other busy program slows training tenfold.
os.environ.setdefault("GOMP_SPINCOUNT", "5000")
