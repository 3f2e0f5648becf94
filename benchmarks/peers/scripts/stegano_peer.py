"""Stegano's LSB method as a command, for the peers' environment."""

from stegano import lsb, tools
from verbs import serve

# It takes only text. Allowing it Latin-1 spares it base64, which would cost a quarter of its room.
ENCODING = "latin-1"
tools.ENCODINGS[ENCODING] = 8


def hide(cover: str, data: bytes, stego: str) -> None:
    lsb.hide(cover, data.decode(ENCODING), encoding=ENCODING).save(stego)


def reveal(stego: str) -> bytes:
    return lsb.reveal(stego, encoding=ENCODING).encode(ENCODING)


serve(hide, reveal)
