"""Response retrieval."""
