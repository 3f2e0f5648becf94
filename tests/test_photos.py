import io

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image, ImageOps
from PIL.ExifTags import GPS, IFD, Base
from PIL.PngImagePlugin import PngInfo
from skimage.metrics import peak_signal_noise_ratio, structural_similarity

import underpaint
from underpaint.photos.reading import read_photo


def saved(cover, data=b"message", format="png", **options):
    underpaint.hide(cover, data, password=None, format=format, **options).save(file := io.BytesIO())
    assert underpaint.reveal(file).data == data
    return Image.open(file)


def phone_jpeg(examples, orientation):
    photo, exif = Image.open(examples / "photos/rocket.jpg"), Image.Exif()
    exif[Base.Orientation], exif[Base.Make] = orientation, "Phone"
    exif[IFD.GPSInfo] = {GPS.GPSLatitudeRef: "N", GPS.GPSLatitude: (28.0, 33.0, 43.0)}
    exif[IFD.Exif] = {Base.MakerNote: b"Cape Canaveral", Base.ISOSpeedRatings: 100}
    metadata = {"exif": exif, "icc_profile": photo.info["icc_profile"], "xmp": b"<Cape Canaveral/>"}
    photo.crop((200, 100, 400, 250)).save(file := io.BytesIO(), "jpeg", **metadata)
    return file


@pytest.mark.parametrize("orientation", range(1, 9))
def test_a_phone_jpeg_comes_out_upright_with_its_profile(examples, orientation):
    cover = phone_jpeg(examples, orientation)
    stego, upright = saved(cover), ImageOps.exif_transpose(Image.open(cover))
    assert peak_signal_noise_ratio(np.asarray(upright), np.asarray(stego)) > 55
    assert Base.Orientation not in stego.getexif()
    assert stego.info["icc_profile"] == upright.info["icc_profile"]


@pytest.mark.parametrize("format", ["png", "jpg"])
def test_location_is_dropped_unless_asked_for(examples, format):
    stego = saved(phone_jpeg(examples, 6), format=format)
    assert b"Canaveral" not in stego.fp.getvalue()
    assert stego.getexif()[Base.Make] == "Phone"
    assert IFD.GPSInfo not in stego.getexif()
    kept = (
        saved(phone_jpeg(examples, 6), format=format, keep_location=True)
        .getexif()
        .get_ifd(IFD.GPSInfo)
    )
    assert kept[GPS.GPSLatitude] == (28, 33, 43)


@pytest.mark.parametrize("method", ["chat-gan", "chat-gan-phase"])
@pytest.mark.parametrize("kind", ["colour", "grey"])
def test_transparency_is_kept_and_hidden_pixels_carry_nothing(kind, method, rng, request):
    pixels = request.getfixturevalue(kind)
    y, x = np.indices(pixels.shape[:2])
    alpha = (20 * (75 - np.hypot(y - 95, x - 140))).clip(0, 255).astype(np.uint8)
    cover = np.dstack([pixels, alpha])
    data = rng.bytes(underpaint.capacity(cover, method=method).bytes)
    assert len(data) > 500
    stego = np.array(saved(cover, data, method=method))
    assert np.array_equal(stego[..., -1], alpha)
    assert np.array_equal(stego[alpha == 0], cover[alpha == 0])
    assert peak_signal_noise_ratio(cover[alpha > 0][:, :-1], stego[alpha > 0][:, :-1]) >= 40
    stego[alpha == 0] = 0
    assert underpaint.reveal(stego).data == data


def test_a_palettes_transparency_is_kept(colour):
    Image.fromarray(colour).quantize(64).save(file := io.BytesIO(), "png", transparency=3)
    expected = Image.open(file).convert("RGBA").getchannel("A")
    assert saved(file).getchannel("A").tobytes() == expected.tobytes()


def test_grey_stays_grey_however_it_is_stored(grey):
    assert saved(grey).mode == "L"
    as_rgb = np.asarray(saved(np.dstack([grey] * 3)))
    assert (as_rgb == as_rgb[..., :1]).all()
    from_16_bits = saved(Image.fromarray(grey.astype(np.uint16) * 257))
    assert peak_signal_noise_ratio(grey, np.asarray(from_16_bits)) > 55


def test_the_callers_array_is_left_alone(colour):
    cover = colour.copy()
    saved(cover)
    assert np.array_equal(cover, colour)


def test_unreadable_photos_are_named(examples, tmp_path):
    whole = (examples / "photos/rocket.jpg").read_bytes()
    (tmp_path / "cut.jpg").write_bytes(whole[: len(whole) // 2])
    (tmp_path / "text.png").write_text("not a photo")
    frames = [Image.new("L", (80, 80), level) for level in (0, 255)]
    frames[0].save(tmp_path / "moving.gif", append_images=frames[1:])
    causes = {
        "cut.jpg": "truncated",
        "text.png": "not a photo",
        "moving.gif": "animated",
        "no.png": "No such",
    }
    for name, cause in causes.items():
        with pytest.raises(underpaint.FileError, match=f"{name}: .*{cause}"):
            underpaint.capacity(tmp_path / name)


@settings(max_examples=20)
@given(st.integers(11, 190), st.integers(11, 230), st.integers(1, 60))
def test_psnr_and_ssim_agree_with_scikit_image(colour, height, width, noise):
    cover = colour[:height, :width]
    stego = np.random.default_rng(noise).normal(cover, noise).clip(0, 255).astype(np.uint8)
    result = underpaint.compare(cover, stego)
    wang = {"gaussian_weights": True, "use_sample_covariance": False, "channel_axis": 2}
    assert result.ssim == pytest.approx(structural_similarity(cover, stego, **wang), abs=1e-9)
    assert result.psnr == pytest.approx(peak_signal_noise_ratio(cover, stego), abs=1e-9)


def test_the_picture_shows_cover_stego_and_difference(colour):
    stego = colour.copy()
    stego[5, 7, 1] ^= 1
    panels = np.asarray(underpaint.compare(colour, stego).picture())[-len(colour) :]
    width = colour.shape[1]
    assert np.array_equal(panels[:, :width], colour)
    assert np.argwhere(panels[:, -width:] > 50).tolist() == [[5, 7, 1]]


def test_a_megabyte_in_a_phone_photo(outside, run, rng):
    cover, data = outside / "val/large/pixel6pro_sky.jpg", rng.bytes(1_000_000)
    run("hide", cover, "-o", "out.png", input=data)
    assert run("reveal", "out.png").stdout == data
    assert IFD.GPSInfo in Image.open(cover).getexif()
    assert IFD.GPSInfo not in Image.open("out.png").getexif()
    assert Image.open("out.png").info["icc_profile"] == Image.open(cover).info["icc_profile"]


@pytest.mark.parametrize("format", ["png", "jpg"])
def test_only_known_harmless_tags_are_kept(colour, format):
    exif = Image.Exif()
    exif[IFD.Exif] = {0xA436: "12 Elm Street", 0xEA99: "28.56 N", Base.ISOSpeedRatings: 100}
    Image.fromarray(colour).save(file := io.BytesIO(), "jpeg", exif=exif)
    assert saved(file, format=format).getexif().get_ifd(IFD.Exif) == {Base.ISOSpeedRatings: 100}


@pytest.mark.filterwarnings("ignore::UserWarning:PIL")
def test_malformed_exif_never_costs_the_photo(examples, rng):
    whole = phone_jpeg(examples, 6).getvalue()
    start = whole.index(b"Exif\0\0") + 6
    for _ in range(1500):
        broken = bytearray(whole)
        for place in rng.integers(start, start + 150, size=2):
            broken[place] = rng.choice([rng.integers(13), rng.integers(256)])
        assert read_photo(bytes(broken), keep_location=True).pixels.size == 200 * 150 * 3


def test_a_profile_that_would_make_the_png_unreadable_is_refused(colour):
    cover = Image.fromarray(colour)
    cover.info["icc_profile"] = bytes(1_000_000)
    assert len(saved(cover).info["icc_profile"]) == 1_000_000
    cover.info["icc_profile"] = bytes(1_200_000)
    with pytest.raises(underpaint.FileError, match="colour profile"):
        saved(cover)


def test_a_pngs_gamma_is_kept(colour):
    chunks = PngInfo()
    chunks.add(b"gAMA", (55_556).to_bytes(4))
    Image.fromarray(colour).save(file := io.BytesIO(), "png", pnginfo=chunks)
    assert saved(file).info["gamma"] == 0.55556


def test_a_16_bit_pgm(grey):
    Image.fromarray(grey.astype(np.uint16) * 257).save(file := io.BytesIO(), "ppm")
    assert underpaint.compare(grey, file).largest_change == 0
