"""The networks' promises, through saved PNG files."""

import io
import re

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image, ImageDraw
from skimage.metrics import peak_signal_noise_ratio

import underpaint
from underpaint.codes import ldpc
from underpaint.embedding.network.body import Body
from underpaint.embedding.network.header import PUBLIC, Places
from underpaint.models.model import shipped_models
from underpaint.photos.reading import read_photo

METHODS = ["chat-gan", "chat-gan-phase", "afhs-gan"]
each_method = pytest.mark.parametrize("method", METHODS)


def hidden(cover, data, password=None, **options):
    """The pixels of the saved file."""
    options = options if "model" in options else {"method": "chat-gan-phase"} | options
    underpaint.hide(cover, data, password=password, **options).save(file := io.BytesIO())
    return np.array(Image.open(file))


def fills(cover, rng, min_psnr=40, **options):
    options = {"method": "chat-gan-phase"} | options
    room = underpaint.capacity(cover, min_psnr=min_psnr, **options)
    data = rng.bytes(room.bytes)
    stego = hidden(cover, data, name="n" * 64, min_psnr=min_psnr, **options)
    assert underpaint.reveal(stego) == underpaint.Message(data, "n" * 64)
    assert peak_signal_noise_ratio(cover, stego) >= min_psnr
    return room.bits_per_pixel


@pytest.mark.parametrize(
    ("kind", "method", "min_psnr", "least"),
    [
        ("colour", "chat-gan", 36.93, 3.05),
        ("colour", "chat-gan", 46.42, 0.92),
        ("colour", "chat-gan", 58, 0.02),
        ("colour", "chat-gan-phase", 36.93, 10),
        ("colour", "chat-gan-phase", 46.42, 5.8),
        ("colour", "chat-gan-phase", 58, 0.5),
        ("colour", "afhs-gan", 33, 4.5),
        ("colour", "afhs-gan", 46.42, 0.92),
        ("grey", "afhs-gan", 40, 0.8),
        ("grey", "chat-gan", 40, 0.8),
        ("grey", "chat-gan", 50, 0.2),
        ("grey", "chat-gan-phase", 34, 3.5),
        ("grey", "chat-gan-phase", 50, 0.85),
    ],
)
def test_the_capacity_fits_above_the_floor(kind, method, min_psnr, least, rng, request):
    assert fills(request.getfixturevalue(kind), rng, min_psnr, method=method) > least


@each_method
@pytest.mark.parametrize("shape", [(130, 150), (130, 150, 3)])
@pytest.mark.parametrize("level", [0, 255])
def test_flat_white_and_black(method, shape, level, rng):
    assert fills(np.full(shape, level, np.uint8), rng, method=method) > 0.3


@each_method
@pytest.mark.parametrize("kind", ["colour", "grey"])
def test_a_lower_floor_never_costs_room(method, kind, request):
    cover = request.getfixturevalue(kind)[:128, :128]
    rooms = [underpaint.capacity(cover, method=method, min_psnr=n).bytes for n in (40, 36, 33, 20)]
    assert np.min(rooms / np.maximum.accumulate(rooms)) > 0.96


@each_method
def test_a_screenshot(method, rng):
    screen = Image.new("RGB", (260, 170), "white")
    draw = ImageDraw.Draw(screen)
    draw.rectangle((0, 0, 260, 24), "blue")
    draw.text((5, 30), "The quick brown fox jumps over the dog\n" * 9, "black")
    assert fills(np.asarray(screen), rng, method=method) > 0.5


@settings(max_examples=12)
@given(st.integers(1, 190), st.integers(3000, 20_000), st.sampled_from(METHODS))
def test_any_shape(colour, height, area, method):
    cover = np.tile(colour, (1, 90, 1))[:height, : area // height]
    assert fills(cover, np.random.default_rng(area), method=method) > 0


@each_method
def test_quality_falls_as_the_message_grows(method, colour, rng):
    room = underpaint.capacity(colour, method=method).bytes
    sizes = (0, room // 8, room // 2, room)
    psnr = [underpaint.hide(colour, rng.bytes(n), password=None, method=method).psnr for n in sizes]
    assert psnr == sorted(psnr, reverse=True)
    assert psnr[0] > 55
    assert psnr[1] > 50


@each_method
@pytest.mark.parametrize("share", [0.55, 1])
def test_no_tile_edge_shows_in_a_sky(method, share, rng):
    """Every tile changes about as much, and their borders no more and no brighter than the rest."""
    sky = (np.linspace(0, 40, 256)[:, None, None] + np.full((256, 3), (90, 140, 200))).astype(
        np.uint8
    )
    size = int(share * underpaint.capacity(sky, method=method).bytes)
    change = hidden(sky, rng.bytes(size), method=method) - sky.astype(float)
    tiles = change.reshape(4, 64, 4, 64, 3)
    by_tile = tiles.std((1, 3, 4))
    assert by_tile.min() > 0.85 * by_tile.max()
    assert np.ptp(tiles.mean((1, 3)), axis=(0, 1)).max() < 0.9
    # AFHS-GAN's border lines shift blue by about 0.85 of a level, under noise three times that.
    brighter = 1.2 if method == "afhs-gan" else 0.9
    for other_axes in ((0, 1, 2), (0, 2, 3)):
        assert np.ptp(tiles.mean(other_axes), axis=0).max() < brighter
        by_line = tiles.std((*other_axes, 4))
        assert np.abs(by_line / np.median(by_line) - 1).max() < 0.25


@each_method
def test_half_the_capacity_outlives_paint(method, colour, rng):
    data = rng.bytes(underpaint.capacity(colour, method=method).bytes // 2)
    stego = hidden(colour, data, method=method)
    stego[53:74, 47:68] = (255, 0, 0)
    assert underpaint.reveal(stego).data == data


def test_a_grey_message_opens_as_rgb_even_painted_in_colour(grey):
    stego = np.dstack([hidden(grey, b"still here")] * 3)
    stego[:20, :20] = (255, 0, 0)
    assert underpaint.reveal(stego).data == b"still here"


@pytest.mark.parametrize("turn", list(Image.Transpose))
def test_a_turned_or_mirrored_photo_opens(colour, turn):
    stego = Image.fromarray(hidden(colour, b"this way up")).transpose(turn)
    assert underpaint.reveal(stego).data == b"this way up"


@pytest.mark.parametrize("method", ["chat-gan", "chat-gan-phase"])
def test_an_older_message_does_not_resurface_when_the_photo_is_turned(colour, method):
    older = hidden(colour, b"older", method=method)
    newer = hidden(np.rot90(older, 2), b"newer", method=method)
    assert underpaint.reveal(np.rot90(newer, 2)).data == b"newer"


def test_a_header_outlives_one_wrong_bit_in_ten(colour, rng):
    stego = hidden(colour, b"worn")
    places = Places(read_photo(stego), PUBLIC)
    sealed = places.read(stego)
    for _ in range(20):
        assert places.read(stego ^ (rng.random(stego.shape) < 0.1)) == sealed


@each_method
def test_heavy_damage_is_named(method, colour, rng):
    data = rng.bytes(underpaint.capacity(colour, method=method).bytes)
    stego = hidden(colour, data, method=method)
    stego[:30] = 0
    with pytest.raises(underpaint.DamagedError, match="painted on"):
        underpaint.reveal(stego)


def test_a_jpeg_copy_has_no_message_and_the_error_says_why(colour):
    Image.fromarray(hidden(colour, b"fragile")).save(file := io.BytesIO(), "jpeg", quality=95)
    with pytest.raises(underpaint.NoMessageError, match="JPEG"):
        underpaint.reveal(file)


@pytest.mark.parametrize(("right", "wrong"), [("a", "b"), ("a", None), (None, "a")])
def test_the_wrong_key_finds_nothing(colour, right, wrong):
    with pytest.raises(underpaint.NoMessageError):
        underpaint.reveal(hidden(colour, b"secret", right), password=wrong)


def test_untouched_photos_hold_nothing(colour, grey):
    for photo in (colour, grey, np.zeros((99, 99, 3), np.uint8), np.zeros((1, 1), np.uint8)):
        with pytest.raises(underpaint.NoMessageError):
            underpaint.reveal(photo, password="a")


def test_the_same_message_never_looks_the_same(colour):
    assert not np.array_equal(hidden(colour, b"twice"), hidden(colour, b"twice"))


def test_a_result_that_does_not_read_back_is_never_returned(colour, monkeypatch):
    monkeypatch.setattr(Body, "write", lambda *_: colour.copy())
    with pytest.raises(underpaint.DoesNotFitError):
        underpaint.hide(colour, b"lost", password=None, method="chat-gan")


def test_too_large_gives_both_sizes_and_a_remedy_that_works(colour, rng):
    room = underpaint.capacity(colour, min_psnr=48).bytes
    data = rng.bytes(room + 2000)
    with pytest.raises(
        underpaint.DoesNotFitError, match=f"{len(data):,} bytes.* {room:,} bytes"
    ) as caught:
        underpaint.hide(colour, data, password=None, min_psnr=48)
    assert (caught.value.size, caught.value.capacity) == (len(data), room)
    floor = float(re.search(r"--min-psnr (\d+)", str(caught.value))[1])
    assert underpaint.reveal(hidden(colour, data, min_psnr=floor)).data == data


@pytest.mark.parametrize("shape", [(1, 1, 3), (20, 20, 3), (40, 40), (100, 100, 4)])
def test_a_tiny_or_invisible_cover_does_not_fit(shape):
    cover = np.zeros(shape, np.uint8)
    assert underpaint.capacity(cover).bytes == 0
    with pytest.raises(underpaint.DoesNotFitError, match="more visible pixels"):
        underpaint.hide(cover, b"", password=None)


@pytest.mark.parametrize(
    "options",
    [{"password": ""}, {"method": "lsd"}, {"min_psnr": float("nan")}, {"format": "gif"}],
)
def test_a_bad_request_is_a_usage_error(colour, options):
    with pytest.raises(underpaint.UsageError):
        underpaint.hide(colour, b"x", **{"password": None, **options})


def test_saving_guards_the_message_and_other_files(colour, tmp_path):
    Image.fromarray(colour).save(cover := tmp_path / "cover.png")
    (taken := tmp_path / "taken.png").write_bytes(b"mine")
    stego = underpaint.hide(Image.open(cover), "text", password=None)
    with pytest.raises(underpaint.UsageError, match="destroy"):
        stego.save(tmp_path / "out.JPG")
    with pytest.raises(underpaint.FileError, match="never overwritten"):
        stego.save(cover, force=True)
    with pytest.raises(underpaint.FileError, match="already exists"):
        stego.save(taken)
    assert taken.read_bytes() == b"mine"
    stego.save(taken, force=True)
    assert underpaint.reveal(taken).data == b"text"
    assert sorted(tmp_path.iterdir()) == [cover, taken]


@pytest.mark.parametrize(("side", "min_psnr"), [(64, 55), (100, 55), (128, 53)])
def test_the_capacity_of_a_small_photo_fits_though_the_header_erases_much(
    colour, side, min_psnr, rng
):
    assert fills(colour[:side, :side], rng, min_psnr) > 0.25


def test_a_strong_model_of_ones_own_leaves_no_patches(rng):
    [model] = (model.path for model in shipped_models() if model.name == "chat-gan-colour-37")
    sky, data = np.full((448, 448, 3), (90, 140, 200), np.uint8), rng.bytes(8000)
    stego = hidden(sky, data, model=model, min_psnr=41)
    by_tile = (stego - sky.astype(float)).reshape(7, 64, 7, 64, 3).std((1, 3, 4))
    assert by_tile.min() > 0.7 * by_tile.max()
    assert underpaint.reveal(stego, model=model).data == data


@each_method
def test_a_small_message_touches_few_tiles_and_faintly(method, rng):
    sky = np.full((1024, 1024, 3), (90, 140, 200), np.uint8)
    change = hidden(sky, rng.bytes(3000), method=method) - sky.astype(float)
    by_tile = change.reshape(16, 64, 16, 64, 3).std((1, 3, 4))
    assert 16 <= np.count_nonzero(by_tile > 0.1) <= 40
    assert by_tile.max() < 0.85


def test_the_sender_decodes_exactly_what_the_receiver_will(colour, rng, monkeypatch):
    seen, decode = [], ldpc.Code.decode

    def spy(code, llrs, *arguments, **options):
        seen.append(llrs.tobytes())
        return decode(code, llrs, *arguments, **options)

    monkeypatch.setattr(ldpc.Code, "decode", spy)
    underpaint.reveal(hidden(colour, rng.bytes(9000), method="chat-gan"))
    assert seen[-1] in seen[:-1]
