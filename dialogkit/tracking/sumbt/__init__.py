"""SUMBT, the tracker of the CE-BST paper."""
