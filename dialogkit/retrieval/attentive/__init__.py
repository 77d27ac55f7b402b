"""The multi-attentive transformer of Senese et al. 2020."""
