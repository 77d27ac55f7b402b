"""Calibration error, confidence maps and risk control."""
