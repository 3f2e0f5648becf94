"""The CHAT-GAN paper's own scheme, through a saved photo: a Reed-Solomon block, repeated.

python examples/paper_scheme.py OUT.png
"""

import sys
from pathlib import Path

import numpy as np
from PIL import Image

from underpaint.codes import ldpc, repeated_block
from underpaint.models.model import shipped_models

TEXT = b"Hello, world!"
model = next(model for model in shipped_models() if model.name == "chat-gan-colour-46")


def planes(path):
    """A photo as the networks take it: (1, 3, height, width), in grey levels."""
    return np.asarray(Image.open(path), np.float32).transpose(2, 0, 1)[None]


cover = planes(Path(__file__).parent / "photos" / "coffee.png")
shape = (1, model.card.depth, *cover.shape[2:])
bits = repeated_block.encode(TEXT, slots=np.prod(shape))
stego = cover + model.generate(cover, ldpc.signs(bits).reshape(shape).astype(np.float32))
with open(sys.argv[1], "xb") as file:
    Image.fromarray(stego[0].transpose(1, 2, 0).round().clip(0, 255).astype(np.uint8)).save(file)

read = (model.extract(planes(sys.argv[1])) > 0).astype(np.uint8).ravel()
print(f"{np.mean(read == bits):.1%} of the bits were read right. The copies vote for:")
print(repeated_block.decode(read, length=len(TEXT)))
