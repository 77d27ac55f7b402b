"""Tokenizers, encoders, and the runners that execute a network."""
