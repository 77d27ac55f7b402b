"""The default retriever: a bi-encoder with grounding features."""
