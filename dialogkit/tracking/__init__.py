"""Belief tracking."""
