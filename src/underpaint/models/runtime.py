"""Running an ONNX graph, on a GPU when there is one and the job is large enough to gain."""

import os
import sys
from contextlib import redirect_stdout, suppress
from functools import cache, cached_property
from pathlib import Path
from types import ModuleType
from typing import Any

import numpy as np
from numpy.typing import NDArray

from underpaint.errors import FileError

GPU_BATCH = 64
GPU_JOB = 512
"""In tiles: a guess, not measured, at the least job that repays starting CUDA."""

_CPU, _CUDA = "CPUExecutionProvider", "CUDAExecutionProvider"
# Ten-bit products would lose the message, which is a small difference of large values.
_CUDA_OPTIONS = {"use_tf32": 0, "cudnn_conv_algo_search": "HEURISTIC"}


@cache
def _onnxruntime() -> ModuleType:
    # It sends telemetry unless this is set before its import.
    os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
    import onnxruntime

    module: ModuleType = onnxruntime
    return module


def has_gpu() -> bool:
    """Whether ONNX Runtime was built for CUDA. There may still be no GPU to use."""
    return _CUDA in _onnxruntime().get_available_providers()


def batch_for(tiles: int, on_cpu: int) -> int:
    """How many of a job's tiles to run at once. A `Graph` sends only full batches to a GPU."""
    return GPU_BATCH if tiles >= GPU_JOB and has_gpu() else on_cpu


class Graph:
    """Runs on the calling thread. Callers get their parallelism from independent tiles."""

    def __init__(self, graph: bytes, origin: Path) -> None:
        # A tensor names an outside file under this key, and no encoding can split a string.
        if b"location" in graph:
            raise FileError(f"{origin} is not a usable model: it refers to the location of a file")
        self._graph, self._origin = graph, origin

    def run(
        self, planes: int, cell: int = 1, /, **inputs: NDArray[np.float32]
    ) -> NDArray[np.float32]:
        """The output: ``planes`` finite planes, with a value for each cell of the first input."""
        tiles, _, *size = next(iter(inputs.values())).shape
        try:
            output: NDArray[np.float32] = self._outputs(tiles, inputs)[0]
        except Exception as error:  # Its error types share no narrower base.
            raise FileError(f"{self._origin} is not a usable model: {error}") from error
        shape = (tiles, planes, *(-(-side // cell) for side in size))
        floats = isinstance(output, np.ndarray) and output.dtype == np.float32
        if not floats or output.shape != shape or not np.isfinite(output).all():
            raise FileError(
                f"{self._origin} is not a usable model: its output does not fit its card"
            )
        return output

    def _outputs(self, tiles: int, inputs: dict[str, NDArray[np.float32]]) -> Any:
        if tiles == GPU_BATCH and has_gpu() and self._on_gpu:
            with suppress(Exception):  # Another program may have taken its memory.
                return self._on_gpu.run(None, inputs)
        return self._on_cpu.run(None, inputs)

    @cached_property
    def _on_cpu(self) -> Any:
        return self._session([_CPU])

    @cached_property
    def _on_gpu(self) -> Any:
        """None if CUDA does not start. What it prints then must not join a piped message."""
        with suppress(Exception), redirect_stdout(sys.stderr):
            _onnxruntime().preload_dlls()
            return self._session([(_CUDA, _CUDA_OPTIONS), _CPU])
        return None

    def _session(self, providers: list[object]) -> Any:
        options = _onnxruntime().SessionOptions()
        options.intra_op_num_threads = 1
        options.log_severity_level = 4
        options.add_session_config_entry("session.load_model_format", "ONNX")
        return _onnxruntime().InferenceSession(self._graph, options, providers, enable_fallback=0)
