"""A stored name comes from whoever made the photo, so it is never trusted."""

import os
import re

MAX_NAME_BYTES = 255

# Control characters, line and direction marks, and lone surrogates.
_UNSAFE = r"\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff"
_UNSAFE_ON_WINDOWS = r'[<>:"|?*]|[. ]$|^(?=(?i:con|prn|aux|nul|com\d|lpt\d) *(\.|$))'


def safe_name(name: str) -> str:
    """A plain file name: no folder, nothing that drives a terminal, and short enough to create."""
    name = re.sub(f"[{_UNSAFE}]", "_", re.split(r"[/\\]", name)[-1])
    if os.name == "nt":
        name = re.sub(_UNSAFE_ON_WINDOWS, "_", name)
    if len(name.encode()) > MAX_NAME_BYTES:
        stem, suffix = os.path.splitext(name)
        suffix = suffix[:16]
        kept = stem.encode()[: MAX_NAME_BYTES - len(suffix.encode())]
        name = kept.decode(errors="ignore") + suffix
    return name if name.strip(". ") else "message"


def file_name(stored: str | None, is_text: bool) -> str:
    """A sender must not plant a hidden start-up file, or a name that reads as an option."""
    name = stored or ("message.txt" if is_text else "message.bin")
    return f"_{name[1:]}" if name[0] in ".-" else name
