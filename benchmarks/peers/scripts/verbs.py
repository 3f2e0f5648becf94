"""A peer as a command: hide COVER MESSAGE STEGO ..., or reveal STEGO MESSAGE ..."""

import sys
from pathlib import Path


def serve(hide, reveal) -> None:
    """``reveal`` returns None for a lost message, and then no file is written."""
    verb, files = sys.argv[1], iter(sys.argv[2:])
    if verb == "hide":
        for cover, message, stego in zip(files, files, files, strict=True):
            hide(cover, Path(message).read_bytes(), stego)
    else:
        for stego, message in zip(files, files, strict=True):
            if (data := reveal(stego)) is not None:
                Path(message).write_bytes(data)
