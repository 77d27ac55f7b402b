"""The papers' tables and figure, from models trained here."""
