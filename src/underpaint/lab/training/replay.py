"""Running a step on its device.

The networks are so small that a GPU would spend most of its time waiting for Python to launch the
next kernel. So a step is recorded once, as a CUDA graph, and then replayed on new inputs.
"""

from collections import Counter
from collections.abc import Callable, Hashable, Mapping
from typing import Any, Generic, TypeVar

import torch
from numpy.typing import NDArray
from torch import Tensor

Kind = TypeVar("Kind", bound=Hashable)

_REHEARSALS = 2
"""Plain runs before a recording, in which optimisers and cuDNN set themselves up."""


class Replayer(Generic[Kind]):
    """To be recorded, ``work`` must depend on its arguments and on tensors alone, and read none."""

    def __init__(
        self, work: Callable[[Kind, Mapping[str, Tensor]], None], device: torch.device, record: bool
    ) -> None:
        self._work, self._device, self.record = work, device, record
        self._inputs: dict[str, Tensor] = {}
        self._runs: Counter[Kind] = Counter()
        self._graphs: dict[Kind, torch.cuda.CUDAGraph] = {}
        self._finished: torch.cuda.Event | None = None
        self._stream = torch.cuda.Stream(device) if device.type == "cuda" else None  # type: ignore[no-untyped-call]

    def run(self, kind: Kind, arrays: Mapping[str, NDArray[Any]]) -> None:
        """Steps of one ``kind`` do the same work, and all have arrays of the same shapes."""
        tensors = {name: torch.from_numpy(array) for name, array in arrays.items()}
        if self._stream is None:
            self._work(kind, tensors)
            return
        for name, tensor in tensors.items():
            if name not in self._inputs:
                self._inputs[name] = torch.empty_like(tensor, device=self._device)
            self._inputs[name].copy_(tensor.pin_memory(), non_blocking=True)
        self._runs[kind] += 1
        if not self.record or self._runs[kind] <= _REHEARSALS:
            # On the recording's stream, to which autograd ties each weight at its first use.
            self._stream.wait_stream(torch.cuda.current_stream())
            with torch.cuda.stream(self._stream):
                self._work(kind, self._inputs)
            torch.cuda.current_stream().wait_stream(self._stream)
            return
        if kind not in self._graphs:
            self._graphs[kind] = torch.cuda.CUDAGraph()
            with torch.cuda.graph(
                self._graphs[kind], stream=self._stream, capture_error_mode="thread_local"
            ):
                self._work(kind, self._inputs)
        self._graphs[kind].replay()
        # Keep one step queued and sleep meanwhile. A full queue would spin a core.
        earlier, self._finished = self._finished, torch.cuda.Event(blocking=True)  # type: ignore[no-untyped-call]
        self._finished.record()
        if earlier is not None:
            earlier.synchronize()
