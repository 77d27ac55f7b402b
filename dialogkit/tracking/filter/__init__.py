"""The default tracker: a neural belief filter."""
