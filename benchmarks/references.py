"""sealwatch, for the tests and the benchmarks. `make` installs it without its dependencies."""

import sys
from unittest.mock import MagicMock


def sealwatch():
    """Its features need none of these, and torchvision does not import beside a CPU-only torch."""
    unused = ("torchvision", "torchvision.transforms", "h5py", "pandas")
    lacking = [name for name in unused if name not in sys.modules]
    sys.modules.update({name: MagicMock() for name in lacking})
    try:
        import sealwatch
    finally:
        for name in lacking:
            del sys.modules[name]
    return sealwatch
