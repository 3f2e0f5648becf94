"""Running an ONNX graph."""

import os
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from underpaint.errors import FileError


class Graph:
    """Runs on the calling thread. Callers get their parallelism from independent tiles."""

    def __init__(self, graph: bytes, origin: Path) -> None:
        # A tensor names an outside file under this key, and no encoding can split a string.
        if b"location" in graph:
            raise FileError(f"{origin} is not a usable model: it refers to the location of a file")
        # ONNX Runtime sends telemetry unless this is set before its import.
        os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
        import onnxruntime

        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        options.log_severity_level = 4
        options.add_session_config_entry("session.load_model_format", "ONNX")
        self._origin = origin
        try:
            self._session = onnxruntime.InferenceSession(graph, options, ["CPUExecutionProvider"])
        except Exception as error:  # Its error types share no narrower base.
            raise FileError(f"{origin} is not a usable model: {error}") from error

    def run(self, planes: int, **inputs: NDArray[np.float32]) -> NDArray[np.float32]:
        """The graph's output, which must have ``planes`` finite planes of its inputs' size."""
        tiles, _, *size = next(iter(inputs.values())).shape
        try:
            output: NDArray[np.float32] = self._session.run(None, inputs)[0]
        except Exception as error:
            raise FileError(f"{self._origin} is not a usable model: {error}") from error
        if output.shape != (tiles, planes, *size) or not np.isfinite(output).all():
            raise FileError(
                f"{self._origin} is not a usable model: its output does not fit its card"
            )
        return output
