"""Augmentation: hide some of the encoder's tokens."""

import numpy as np
from tokenizers import Tokenizer

from dialogkit.runtime.sequences import Tokens


def mask_tokens(
    sequences: list[Tokens], tokenizer: Tokenizer, rate: float, random: np.random.Generator
) -> list[Tokens]:
    """Replace a share of the tokens, in place, other than each sequence's first and last."""
    ids = (tokenizer.token_to_id(token) for token in ("[MASK]", "<mask>", "[UNK]", "<unk>"))
    mask = next((id_ for id_ in ids if id_ is not None), 0)
    for tokens in sequences:
        tokens[1:-1, 0][random.random(len(tokens[1:-1])) < rate] = mask
    return sequences
