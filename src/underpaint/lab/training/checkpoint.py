"""The file from which an interrupted run resumes."""

import pickle
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import torch

from underpaint.errors import FileError
from underpaint.files import explained, writing


@dataclass(frozen=True)
class Checkpoint:
    path: Path
    run: dict[str, Any]
    """What must be the same for a saved state to belong to this run."""
    code: str
    """A digest of the user's own code, which may change only once the last step is done."""
    steps: int

    def write(self, state: dict[str, Any]) -> None:
        with writing(self.path, force=True) as file:
            torch.save({"run": self.run, "code": self.code, "state": state}, file)

    def read(self) -> dict[str, Any] | None:
        if not self.path.exists():
            return None
        try:
            with explained("read", self.path):
                saved = torch.load(self.path, map_location="cpu", weights_only=True)
        except (pickle.UnpicklingError, RuntimeError, EOFError) as error:
            raise FileError(
                f"{self.path} is not a checkpoint; delete it to start afresh"
            ) from error
        if not isinstance(saved, dict) or saved.get("run") != self.run:
            raise FileError(
                f"{self.path} is from a run with another recipe or other photos; "
                "delete it to start afresh, or name another output"
            )
        state: dict[str, Any] = saved["state"]
        if saved["code"] != self.code and state["steps_done"] < self.steps:
            raise self.outdated()
        return state

    def outdated(self) -> FileError:
        return FileError(
            f"{self.path} is from a run whose networks had other code; "
            "delete it to start afresh, or name another output"
        )
