"""Varied copies of training dialogues, so that a tracker learns much from few."""
