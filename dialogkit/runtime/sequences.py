"""Text as token sequences, and sequences as the rows that an encoder reads."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from tokenizers import Encoding

# A sequence is an integer array with a row per token: its id, its segment, then any marks (0 or 1).
Tokens = np.ndarray

WINDOW = 128
_OVERLAP = 16
_TOKENS_PER_CALL = 256  # more would push the activations out of a core's cache


def as_tokens(encoding: Encoding, marks: int = 0) -> Tokens:
    tokens = np.zeros((len(encoding), 2 + marks), np.int64)
    tokens[:, 0], tokens[:, 1] = encoding.ids, encoding.type_ids
    return tokens


def windows(tokens: Tokens) -> Iterator[tuple[Tokens, slice]]:
    """Overlapping pieces that fit the encoder, each with the part of its output to keep.

    Every piece opens and closes with the sequence's own first and last token, which are special ones.
    """
    if len(tokens) <= WINDOW:
        yield tokens, slice(None)
        return
    inner, stride = tokens[1:-1], WINDOW - 2 - 2 * _OVERLAP
    for start in range(0, len(inner) - 2 * _OVERLAP, stride):
        piece = np.concatenate([tokens[:1], inner[start : start + WINDOW - 2], tokens[-1:]])
        is_last = start + WINDOW - 2 >= len(inner)
        yield piece, slice(1 + _OVERLAP if start else 0, None if is_last else -1 - _OVERLAP)


def read_unpadded(read: Callable[[Tokens], np.ndarray], sequences: Sequence[Tokens]) -> list[np.ndarray]:
    """Per-token outputs of `read`, batching only pieces of equal length.

    With no padding, an output is the same to the last bit whatever else is in the batch. Quantised
    layers would magnify any rounding difference.
    """
    pieces = [list(windows(tokens)) for tokens in sequences]
    by_length = defaultdict(list)
    for i, parts in enumerate(pieces):
        for j, (piece, _) in enumerate(parts):
            by_length[len(piece)].append((i, j))
    outputs: dict[tuple[int, int], np.ndarray] = {}
    for length, places in by_length.items():
        size = _TOKENS_PER_CALL // length
        for start in range(0, len(places), size):
            batch = places[start : start + size]
            outputs.update(zip(batch, read(np.stack([pieces[i][j][0] for i, j in batch])), strict=True))
    return [
        np.concatenate([outputs[i, j][keep] for j, (_, keep) in enumerate(parts)]) if parts[1:] else outputs[i, 0]
        for i, parts in enumerate(pieces)
    ]


@dataclass
class Packed:
    """Many sequences side by side in rows of one width, so that little is spent on padding."""

    tokens: Tokens  # [rows, width, columns]
    positions: np.ndarray  # [rows, width], restarting with each piece
    owners: np.ndarray  # [rows, width]; a token attends only to those with its owner
    places: list[np.ndarray]  # for each sequence, where its tokens are once the rows are flattened


def pack(sequences: Sequence[Tokens], share_rows: bool = True) -> Packed:
    pieces = [(i, piece, keep) for i, tokens in enumerate(sequences) for piece, keep in windows(tokens)]
    width = -(-max(len(piece) for _, piece, _ in pieces) // 32) * 32
    used: list[int] = []
    starts = {}
    for n in sorted(range(len(pieces)), key=lambda n: -len(pieces[n][1])):
        length = len(pieces[n][1])
        row = next((r for r, taken in enumerate(used) if share_rows and taken + length <= width), len(used))
        if row == len(used):
            used.append(0)
        starts[n] = row * width + used[row]
        used[row] += length
    tokens = np.zeros((len(used) * width, sequences[0].shape[1]), np.int64)
    positions, owners = np.zeros((2, len(tokens)), np.int64)
    places: list[list[np.ndarray]] = [[] for _ in sequences]
    for n, (i, piece, keep) in enumerate(pieces):
        where = starts[n] + np.arange(len(piece))
        tokens[where], positions[where], owners[where] = piece, np.arange(len(piece)), n + 1
        places[i].append(where[keep])
    shape = (len(used), width)
    return Packed(
        tokens.reshape(*shape, -1), positions.reshape(shape), owners.reshape(shape), [*map(np.concatenate, places)]
    )


def stack_padded(arrays: Sequence[np.ndarray], fill: float = 0, multiple: int = 1) -> np.ndarray:
    """Stack arrays of different shapes, padding every axis at its end. The first is rounded up to `multiple`."""
    if len(arrays) == 1 and multiple == 1:
        return arrays[0][None]
    first, *others = map(max, zip(*(array.shape for array in arrays), strict=True))
    stacked = np.full((len(arrays), -(-first // multiple) * multiple, *others), fill, arrays[0].dtype)
    for row, array in zip(stacked, arrays, strict=True):
        row[tuple(map(slice, array.shape))] = array
    return stacked
