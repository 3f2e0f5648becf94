"""Looking at a photo, with no key."""

from underpaint.analysis.detection import Finding, examine
from underpaint.photos.comparison import Comparison
from underpaint.photos.reading import PhotoSource, read_photo
from underpaint.results import Stego, photo_of


def compare(cover: PhotoSource, stego: PhotoSource | Stego) -> Comparison:
    """PSNR, SSIM and a picture of the difference."""
    return Comparison.of(read_photo(cover), photo_of(stego))


def detect(photo: PhotoSource | Stego) -> Finding:
    """Look for signs of a message, with no key. Finding none proves nothing."""
    return examine(photo_of(photo))
