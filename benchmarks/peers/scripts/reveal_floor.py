"""The least that revealing with a password takes: STEGO."""

import sys

from PIL import Image
from stretching import stretch

Image.open(sys.argv[1]).load()
stretch()
