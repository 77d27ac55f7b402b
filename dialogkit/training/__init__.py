"""The training loop and graph export that every model shares."""
