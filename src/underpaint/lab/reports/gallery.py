"""An example photo from each subject, and where it was changed."""

import base64
import io
from collections.abc import Mapping

from PIL import Image, ImageChops

from underpaint.lab.records import Example
from underpaint.lab.reports.page import Picture

MAGNIFICATION = 10


def gallery(examples: Mapping[str, Example]) -> list[Picture]:
    pictures = []
    for label, example in examples.items():
        cover, stego = (
            Image.open(io.BytesIO(base64.b64decode(text)))
            for text in (example["cover"], example["stego"])
        )
        difference = ImageChops.difference(cover, stego).point(lambda level: MAGNIFICATION * level)
        difference.save(file := io.BytesIO(), "png")
        encoded = base64.b64encode(file.getvalue()).decode()
        pictures += [
            Picture(f"{example['photo']}: the cover", "png", example["cover"]),
            Picture(f"{label}: the stego photo", "png", example["stego"]),
            Picture(f"{label}: the difference x {MAGNIFICATION}", "png", encoded),
        ]
    return pictures
