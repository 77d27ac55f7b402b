"""Model folders and their versions."""
