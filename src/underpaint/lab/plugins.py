"""A user's own networks, from the Python file that a recipe names as FILE.py or FILE.py:NAME."""

import hashlib
import importlib.util
import re
import sys
from collections.abc import Iterable
from pathlib import Path

from underpaint.errors import UsageError

_FORM = re.compile(r"(?P<file>.+\.py)(?::(?P<name>\w+))?")


def names_one(value: object) -> bool:
    return isinstance(value, str) and _FORM.fullmatch(value) is not None


def digest(values: Iterable[str]) -> str:
    """Of the files that they name."""
    files = (Path(found["file"]) for value in values if (found := _FORM.fullmatch(value)))
    return hashlib.sha256(b"".join(file.read_bytes() for file in files)).hexdigest()


def load(key: str, value: str) -> object:
    """Runs the file, and gives NAME from it, or the module itself."""
    found = _FORM.fullmatch(value)
    assert found
    path = Path(found["file"])
    spec = importlib.util.spec_from_file_location(f"underpaint_plugin_{key}", path)
    assert spec
    assert spec.loader
    module = sys.modules[spec.name] = importlib.util.module_from_spec(spec)
    try:
        spec.loader.exec_module(module)
        return getattr(module, found["name"]) if found["name"] else module
    except Exception as error:  # The file is the user's, and may fail in any way.
        raise UsageError(f"cannot load the recipe's {key!r}, {value}: {error!r}") from error
