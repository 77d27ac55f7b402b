"""The processes that train together under `torchrun` or `accelerate launch`. Usually there is one."""

import atexit
import os
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import timedelta
from pathlib import Path
from typing import Any

import torch
from torch import Tensor, distributed

from dialogkit.runtime.network import best_device


@dataclass(frozen=True)
class Processes:
    device: torch.device
    rank: int = 0
    count: int = 1

    @classmethod
    def join(cls) -> "Processes":
        device = best_device()
        if int(os.environ.get("WORLD_SIZE", 1)) == 1:
            return cls(device)
        from accelerate import PartialState

        # The others wait while the leader exports and calibrates, or trains one more ensemble member.
        state = PartialState(cpu=device.type == "cpu", timeout=timedelta(days=7))
        # Left to the interpreter's exit, the group's threads can abort a process that has done its work.
        atexit.register(state.destroy_process_group)
        return cls(state.device, state.process_index, state.num_processes)

    @property
    def leads(self) -> bool:
        """Whether this is the process that writes checkpoints and registers the model."""
        return self.rank == 0

    def alone(self) -> "Processes":
        """This process, for work that it does by itself."""
        return replace(self, rank=0, count=1)

    def share(self, value: Any, source: int = 0) -> Any:
        """The value that process `source` gave, on every process."""
        box = [value]
        if self.count > 1:
            distributed.broadcast_object_list(box, source)
        return box[0]

    def copy_to_leader(self, folder: Path, source: int, destination: Path) -> None:
        """Copy the files of a folder on process `source`, which may be on another machine."""
        own = {file.name: file.read_bytes() for file in folder.iterdir()} if self.rank == source else None
        files = self.share(own, source)
        if self.leads:
            destination.mkdir(parents=True)
            for name, content in files.items():
                (destination / name).write_bytes(content)

    def average_gradients(self, weights: Sequence[Tensor]) -> None:
        if self.count == 1:
            return
        flat = torch.cat([(torch.zeros_like(w) if w.grad is None else w.grad).flatten() for w in weights])
        distributed.all_reduce(flat)
        for weight, part in zip(weights, (flat / self.count).split([w.numel() for w in weights]), strict=True):
            weight.grad = part.view_as(weight)
