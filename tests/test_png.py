"""Our PNG writer, against Pillow's."""

import io
import zlib

import numpy as np
import pytest
from PIL import Image

import underpaint
from underpaint import parallel
from underpaint.photos import png
from underpaint.photos.photo import Photo
from underpaint.photos.writing import write_photo


def written(photo, discreet=False):
    write_photo(photo, file := io.BytesIO(), discreet=discreet)
    return file.getvalue()


def chunks(file):
    at = 8
    while at < len(file):
        end = at + 8 + int.from_bytes(file[at : at + 4])
        assert zlib.crc32(file[at + 4 : end]).to_bytes(4) == file[end : end + 4]
        yield file[at + 4 : at + 8], file[at + 8 : end]
        at = end + 4


def lines(file):
    """Unlike Pillow, zlib checks the stream's end and its checksum."""
    return zlib.decompress(b"".join(data for name, data in chunks(file) if name == b"IDAT"))


@pytest.fixture(params=[zlib, png.deflate], ids=["zlib", "fastest"])
def small_bands(request, monkeypatch):
    monkeypatch.setattr(png, "deflate", request.param)
    monkeypatch.setattr(png, "_BAND_BYTES", 3000)


@pytest.mark.parametrize("shape", [(1, 1), (1, 300), (300, 1), (97, 61), (3, 3001)])
@pytest.mark.parametrize(("channels", "as_rgb"), [(1, False), (1, True), (3, True)])
@pytest.mark.parametrize("clear", [False, True])
def test_it_writes_the_same_picture(small_bands, rng, shape, channels, as_rgb, clear):
    samples = rng.integers(256, size=(*shape, channels + 1), dtype=np.uint8)
    photo = Photo(samples[..., :-1], samples[..., -1] if clear else None, stored_as_rgb=as_rgb)
    image = Image.open(io.BytesIO(file := written(photo)))
    assert (image.mode, image.tobytes()) == (photo.image().mode, photo.image().tobytes())
    assert len(lines(file)) == len(image.tobytes()) + image.height


def test_each_band_takes_the_filter_that_suits_it(small_bands, rng):
    noise = rng.integers(256, size=(60, 300), dtype=np.uint8)
    blurred = (128 + noise % 8).astype(np.uint8)
    stripes = [noise[:1].repeat(60, 0), noise[:, :1] + np.arange(300).astype(np.uint8), blurred]
    pixels = np.concatenate(stripes)
    file = written(Photo(pixels[..., None]))
    assert set(lines(file)[::301]) == {1, 2, 3}
    assert np.array_equal(Image.open(io.BytesIO(file)), pixels)


@pytest.mark.parametrize("profile", [None, b"a profile"])
def test_the_other_chunks_are_pillows(colour, profile):
    named = {b"gAMA": (45455).to_bytes(4), b"cHRM": bytes(32), b"sRGB": b"\0"}
    photo = Photo(colour, None, profile, Image.Exif().tobytes(), True, named)
    ours, theirs = (
        [chunk for chunk in chunks(written(photo, discreet)) if chunk[0] != b"IDAT"]
        for discreet in (False, True)
    )
    assert ours == theirs


def test_the_file_is_about_as_small_and_does_not_depend_on_threads(
    small_bands, colour, monkeypatch
):
    monkeypatch.setattr(png, "_BAND_BYTES", 100_000)
    with parallel.limited(1):
        alone = written(Photo(colour))
    assert written(Photo(colour)) == alone
    assert len(alone) < 1.15 * len(written(Photo(colour), discreet=True))


def test_a_photo_that_is_hard_to_detect_is_not_marked_by_its_writer(examples):
    for password, discreet in (("secret", True), (None, False)):
        stego = underpaint.hide(examples / "photos/camera.png", "a", password=password)
        stego.save(file := io.BytesIO())
        assert (stego.exposure.level != "exposed") == discreet
        assert (
            file.getvalue() == written(stego.photo, discreet) != written(stego.photo, not discreet)
        )
