"""Any Hugging Face text encoder, reading marked tokens."""

import json
import logging
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import torch
import transformers
from tokenizers import Tokenizer
from torch import Tensor, nn

from dialogkit.errors import DialogkitError
from dialogkit.runtime.sequences import Tokens, as_tokens, pack

transformers.logging.set_verbosity_error()
logging.getLogger("huggingface_hub").setLevel(logging.ERROR)  # it warns at each retry, and the cause is reported once
transformers.logging.disable_progress_bar()

# The fused attention kernel's bf16 backward pass is several times slower on a CPU than plain products.
_LOADING = {"attn_implementation": "eager", "dtype": torch.float32, "trust_remote_code": False}


class Encoder(nn.Module):
    def __init__(self, model: Any, marks: int = 0) -> None:
        super().__init__()
        self.model = model
        self.width: int = model.config.hidden_size
        if getattr(model, "pooler", None) is not None:
            model.pooler = None
        self.marks = nn.Parameter(torch.zeros(marks, model.get_input_embeddings().embedding_dim))
        self._has_segments = getattr(model.config, "type_vocab_size", 0) > 1
        # RoBERTa and its relatives count positions from just after their padding id.
        self._first_position = getattr(getattr(model, "embeddings", None), "padding_idx", -1) + 1
        self._can_pack: bool | None = None

    @classmethod
    def from_description(cls, file: Path, marks: int = 0) -> "Encoder":
        """An encoder of the shape that `description` gave, ready to take saved weights."""
        described = json.loads(file.read_text("utf-8"))
        kind = described.get("model_type")
        # Composite models name their parts, which transformers would fetch.
        if kind not in transformers.CONFIG_MAPPING or transformers.CONFIG_MAPPING[kind].sub_configs or "timm" in kind:
            raise DialogkitError(f"{file}: {kind!r} is not a text encoder that this version of transformers knows.")
        config = transformers.AutoConfig.for_model(**described)
        return cls(transformers.AutoModel.from_config(config, **_LOADING), marks)

    def description(self) -> str:
        return self.model.config.to_json_string()

    def forward(self, tokens: Tensor, positions: Tensor | None = None, owners: Tensor | None = None) -> Tensor:
        embedded = self.model.get_input_embeddings()(tokens[..., 0])
        if len(self.marks):
            embedded = embedded + tokens[..., 2:].float() @ self.marks
        inputs = {"token_type_ids": tokens[..., 1]} if self._has_segments else {}
        if owners is not None and positions is not None:
            apart = owners[:, None, :, None] != owners[:, None, None, :]
            inputs["position_ids"] = positions + self._first_position
            inputs["attention_mask"] = apart * torch.tensor(-1e4, dtype=compute_type(tokens.device))
        elif owners is not None:
            inputs["attention_mask"] = (owners > 0).long()
        return self.model(inputs_embeds=embedded, **inputs).last_hidden_state

    def read_packed(self, sequences: Sequence[Tokens]) -> tuple[Tensor, list[np.ndarray]]:
        """The vectors of all tokens in one table, and each sequence's rows of it."""
        if self._can_pack is None:
            self._can_pack = self._packing_is_exact(sequences[0][:8])
        return self._read(sequences, self._can_pack)

    @torch.no_grad()
    def describe(self, tokenizer: Tokenizer, texts: Sequence[str], first_token: bool = False) -> Tensor:
        """One fixed vector for each text: the mean of its tokens, or its first."""
        self.eval()
        vectors = []
        for start in range(0, len(texts), 256):
            encodings = tokenizer.encode_batch(list(texts[start : start + 256]))
            table, places = self.read_packed([as_tokens(encoding, len(self.marks)) for encoding in encodings])
            vectors += [table[rows[:1] if first_token else rows].mean(0) for rows in places]
        return torch.stack(vectors)

    def _read(self, sequences: Sequence[Tokens], share_rows: bool) -> tuple[Tensor, list[np.ndarray]]:
        packed = pack(sequences, share_rows)
        tokens, positions, owners = to_tensors(self.marks.device, packed.tokens, packed.positions, packed.owners)
        return self(tokens, positions if share_rows else None, owners).flatten(0, 1), packed.places

    @torch.no_grad()
    def _packing_is_exact(self, sample: Tokens) -> bool:
        """Whether this architecture honours a block mask and position ids. If not, it gets padded rows."""
        was_training = self.training
        self.eval()
        try:
            with torch.autocast(self.marks.device.type, enabled=False):
                (shared, here), (alone, there) = (self._read([sample[::-1], sample], s) for s in (True, False))
            return torch.allclose(shared[here[1]], alone[there[1]], atol=1e-2)
        except (RuntimeError, ValueError, TypeError, IndexError):
            return False
        finally:
            self.train(was_training)


def to_tensors(device: torch.device, *arrays: np.ndarray) -> list[Tensor]:
    """Copies to a GPU join its queue, and do not wait for the work that is already in it."""
    if device.type == "cuda":
        return [torch.as_tensor(array).pin_memory().to(device, non_blocking=True) for array in arrays]
    return [torch.as_tensor(array, device=device) for array in arrays]


def take(table: Tensor, rows: Tensor) -> Tensor:
    """`table[rows]` with a much faster backward pass. Negative rows stand for padding and give row 0."""
    return table.index_select(0, rows.clamp(min=0).flatten()).unflatten(0, rows.shape)


def compute_type(device: torch.device) -> torch.dtype:
    return torch.get_autocast_dtype(device.type) if torch.is_autocast_enabled(device.type) else torch.float32


def load_pretrained(name: str, marks: int = 0) -> tuple[Encoder, Tokenizer]:
    """A model from the Hugging Face hub or a local folder, with its tokenizer."""
    try:
        model = transformers.AutoModel.from_pretrained(name, **_LOADING)
        tokenizer = transformers.AutoTokenizer.from_pretrained(name, trust_remote_code=False).backend_tokenizer
    except Exception as error:  # the hub client raises many kinds, none of them a bug of ours
        cause = (str(error).strip().splitlines() or [type(error).__name__])[0]
        raise DialogkitError(
            f"Cannot load the encoder {name!r}: {cause} "
            "Check the name and that the model hub is reachable, or give --encoder a local folder."
        ) from error
    tokenizer.no_padding()
    tokenizer.no_truncation()
    return Encoder(model, marks), tokenizer
