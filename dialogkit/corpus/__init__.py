"""Dialogues, schemas, catalogues, and the files that hold them."""
