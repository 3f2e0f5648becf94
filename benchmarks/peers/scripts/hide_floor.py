"""The least that hiding in a JPEG's coefficients with a password takes: COVER OUT."""

import sys

import jpeglib
from stretching import stretch

jpeg = jpeglib.read_dct(sys.argv[1])
jpeg.load()
stretch()
jpeg.write_dct(sys.argv[2])
