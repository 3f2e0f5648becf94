"""The cost-based methods and the classics, through saved files."""

import io

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image
from scipy import stats
from skimage.metrics import peak_signal_noise_ratio

import underpaint
from underpaint.embedding.syndrome import adaptive, receiver
from underpaint.embedding.syndrome.layout import KeyedLayout, Layout
from underpaint.envelope.keys import Key
from underpaint.photos.jpeg.cover import read_coefficients
from underpaint.photos.reading import read_photo

ADAPTIVE = ["hill", "mipod", "ut-gan"]
METHODS = [*ADAPTIVE, "lsb", "j-uniward", "f5"]


def hidden(cover, data, password=None, **options):
    underpaint.hide(cover, data, password=password, **options).save(file := io.BytesIO())
    return file.getvalue()


def pixels(file):
    return np.array(Image.open(io.BytesIO(file)))


def as_jpeg(cover, quality=85):
    Image.fromarray(cover).save(file := io.BytesIO(), "jpeg", quality=quality)
    return file.getvalue()


def fills(cover, rng, method, min_psnr=40):
    room = underpaint.capacity(cover, method=method, min_psnr=min_psnr)
    data = rng.bytes(room.bytes)
    stego = hidden(cover, data, name="n" * 64, method=method, min_psnr=min_psnr)
    assert underpaint.reveal(stego) == underpaint.Message(data, "n" * 64)
    cover = pixels(cover) if isinstance(cover, bytes) else cover
    assert peak_signal_noise_ratio(cover, pixels(stego)) >= min_psnr
    return room.bits_per_pixel


@pytest.mark.parametrize(
    ("method", "min_psnr", "least"),
    [
        *((method, 49, 4.2) for method in ADAPTIVE),
        *((method, 57, 1) for method in ADAPTIVE),
        ("hill", 66, 0.05),
        ("lsb", 40, 8),
        ("lsb", 52, 2),
        ("j-uniward", 40, 0.2),
        ("j-uniward", 25, 0.8),
        ("f5", 36, 0.1),
    ],
)
def test_the_capacity_fits_above_the_floor(method, min_psnr, least, colour, rng):
    cover = as_jpeg(colour) if method in ("j-uniward", "f5") else colour
    assert fills(cover, rng, method, min_psnr) > least


@settings(max_examples=25)
@given(
    st.integers(1, 190),
    st.integers(3000, 20_000),
    st.sampled_from(METHODS[:4]),
    st.integers(40, 56),
)
def test_any_shape(colour, height, area, method, floor):
    cover = np.tile(colour, (1, 90, 1))[:height, : area // height]
    assert fills(cover, np.random.default_rng(area), method, floor) > 0


@pytest.mark.parametrize("method", ["hill", "mipod", "ut-gan", "lsb", "j-uniward"])
@pytest.mark.parametrize("level", [0, 255])
def test_flat_white_and_black(method, level, rng):
    assert fills(np.full((130, 150), level, np.uint8), rng, method) > 0.1


@pytest.mark.parametrize("method", ADAPTIVE)
def test_changes_are_by_one_and_keep_out_of_the_sky(method, examples, rng):
    cover = np.asarray(Image.open(examples / "photos/camera.png"))
    change = pixels(hidden(cover, rng.bytes(3000), method=method)) - cover.astype(int)
    assert np.abs(change).max() == 1
    assert abs(change.sum()) < 0.1 * np.abs(change).sum()
    assert np.count_nonzero(change[:60]) < 0.1 * np.count_nonzero(change[-60:])


@pytest.mark.parametrize("floor", [55, 57, 58])
def test_the_capacity_of_a_tiny_white_cover_allows_for_a_squeezed_salt(floor, rng):
    assert fills(np.full((80, 80), 255, np.uint8), rng, "hill", floor) > 0


def test_lsb_replaces_the_lowest_bit(colour, rng):
    stego = pixels(hidden(colour, rng.bytes(9000), method="lsb"))
    assert np.count_nonzero(stego != colour) > 30_000
    assert np.count_nonzero(stego >> 1 != colour >> 1) < 100  # The salt and the header are by ±1.


def test_f5_only_shrinks(colour, rng):
    cover = as_jpeg(colour, 95)
    stego = hidden(cover, rng.bytes(1200), method="f5")
    before, after = (np.abs(read_coefficients(read_photo(file)).real) for file in (cover, stego))
    assert np.count_nonzero(after < before) > 3000
    assert np.count_nonzero(after > before) < 100


@pytest.mark.parametrize("method", METHODS[:4])
def test_transparent_pixels_are_unchanged_and_carry_nothing(method, colour, rng):
    alpha = np.where(np.arange(colour.shape[1]) < 150, 0, 200).astype(np.uint8)
    cover = np.dstack([colour, np.broadcast_to(alpha, colour.shape[:2])])
    data = rng.bytes(underpaint.capacity(cover, method=method).bytes)
    stego = pixels(hidden(cover, data, method=method))
    assert (stego[:, :150] == cover[:, :150]).all()
    stego[:, :150] = 0
    assert underpaint.reveal(stego).data == data


def test_a_grey_photo_stored_in_colour_stays_grey(grey):
    stego = pixels(hidden(np.dstack([grey] * 3), b"plain", method="hill"))
    assert (stego == stego[..., :1]).all()
    assert underpaint.reveal(stego).data == underpaint.reveal(stego[..., 0]).data == b"plain"


@pytest.mark.parametrize("method", ["hill", "j-uniward"])
@pytest.mark.parametrize(("right", "wrong"), [("a", "b"), ("a", None), (None, "a")])
def test_a_wrong_key_and_no_message_look_the_same(colour, method, right, wrong):
    errors = []
    for photo in (hidden(colour, b"secret", right, method=method), colour):
        with pytest.raises(underpaint.NoMessageError) as caught:
            underpaint.reveal(photo, password=wrong)
        errors.append(str(caught.value))
    assert errors[0] == errors[1]


def test_the_public_salt_is_as_random_as_any_photos(colour):
    cover = colour[:40, :40]
    places = Layout(cover.size).salt()
    stegos = (pixels(hidden(cover, b"", method="lsb")).ravel() for _ in range(60))
    salts = np.frombuffer(
        b"".join(receiver._parities(stego, places, 32) for stego in stegos), np.uint8
    )
    assert stats.chisquare(np.bincount(salts, minlength=256)).pvalue > 1e-6
    assert np.ptp(np.unpackbits(salts).reshape(60, 256), axis=0).all()


@given(st.integers(2500, 300_000))
def test_no_sample_has_two_jobs(samples):
    layout = KeyedLayout(public := Layout(samples), Key(None))
    alone = public.salt()[~public.taken_from_salt(public.body_samples)]
    every = np.concatenate([alone, layout.header(), layout.body(0, public.body_samples)])
    assert (np.sort(every) == np.arange(samples)).all()


def test_a_change_to_the_body_is_named_as_damage(colour, rng):
    stego = pixels(hidden(colour, rng.bytes(4000), method="hill"))
    layout = Layout(stego.size)
    key = Key(None, receiver._parities(stego.ravel(), layout.salt(), 32))
    stego.ravel()[KeyedLayout(layout, key).body(500, 501)] ^= 1
    with pytest.raises(underpaint.DamagedError, match="changed since"):
        underpaint.reveal(stego)


def test_a_result_that_does_not_read_back_is_never_returned(colour, monkeypatch):
    monkeypatch.setattr(adaptive.AdaptiveBody, "write", lambda *_: (0, 9))
    with pytest.raises(underpaint.DoesNotFitError):
        underpaint.hide(colour, b"lost", password=None, method="hill")


def test_a_jpeg_opens_from_pillow_unless_it_was_drawn_on(colour, tmp_path):
    stego = underpaint.hide(Image.open(io.BytesIO(as_jpeg(colour))), b"here", password=None)
    (shown := stego.image).load()
    assert underpaint.reveal(shown).data == underpaint.reveal(shown).data == b"here"
    stego.save(tmp_path / "a.jpeg")
    (image := Image.open(tmp_path / "a.jpeg")).load()
    assert underpaint.reveal(image).data == b"here"
    image.paste("red", (0, 0, 60, 60))
    redrawn = underpaint.hide(image, b"new", password=None).image
    assert redrawn.getpixel((9, 9))[1] < 9
