"""Photos as people have them, in and out."""

import io
import subprocess
import sys
from pathlib import Path

import numpy as np
import pillow_heif
import pytest
import tifffile
from PIL import Image, ImageCms, ImageOps
from PIL.PngImagePlugin import PngInfo
from skimage.metrics import peak_signal_noise_ratio

import underpaint

LOSSLESS = ["png", "webp", "tiff", "bmp"]


def viewed(file):
    """As a colour-managed viewer shows it on white, by other code than Underpaint's."""
    heic = isinstance(file, Path) and file.suffix in (".heic", ".heif")
    image = pillow_heif.open_heif(file).to_pillow() if heic else Image.open(file)
    profile, image = image.info.get("icc_profile"), ImageOps.exif_transpose(image)
    if image.mode.startswith("I"):
        image = Image.fromarray((np.asarray(image) / 257).round().astype(np.uint8))
    alpha = image.convert("RGBA").getchannel("A")
    if profile:
        mode = {b"GRAY": "L", b"CMYK": "CMYK"}.get(profile[16:20], "RGB")
        srgb = ImageCms.createProfile("sRGB")
        image = ImageCms.profileToProfile(
            image.convert(mode), io.BytesIO(profile), srgb, outputMode="RGB"
        )
    return np.asarray(
        Image.composite(image.convert("RGB"), Image.new("RGB", image.size, "white"), alpha)
    )


def written(cover, **options):
    underpaint.hide(cover, b"message", password=None, **options).save(file := io.BytesIO())
    assert underpaint.reveal(file).data == b"message"
    return file


@pytest.mark.parametrize(
    "folder", ["avif", "bmp", "gif", "heic", "icc", "jpeg", "orientation", "png", "tiff", "webp"]
)
def test_real_files_look_the_same_in_each_format_or_are_refused_with_the_cause(outside, folder):
    worked = 0
    for index, path in enumerate(sorted((outside / "formats" / folder).iterdir())):
        for format in [None] if path.name == "phone.heic" else [None, LOSSLESS[index % 4]]:
            try:
                seen = viewed(written(path, format=format))
            except underpaint.DoesNotFitError:
                assert viewed(path).size < 3 * 4096
            except underpaint.FileError as error:
                assert "animated" in path.name and "animated" in str(error)  # noqa: PT017, PT018
            except underpaint.UsageError as error:
                assert format == "bmp" and "transparency" in str(error)  # noqa: PT017, PT018
            else:
                assert peak_signal_noise_ratio(viewed(path), seen) > 38, (path.name, format)
                worked += 1
    assert worked


def test_pngsuite(outside):
    """Every depth, palette and interlacing, mostly in 32x32 pixels."""
    worked = 0
    for path in sorted((outside / "formats/pngsuite").glob("*.png")):
        try:
            file = written(path, min_psnr=35)
        except underpaint.DoesNotFitError:
            continue
        assert Image.open(file).mode in ("L", "LA", "RGB", "RGBA")
        worked += 1
    assert worked > 80


@pytest.mark.parametrize("format", LOSSLESS)
@pytest.mark.parametrize("kind", ["colour", "grey"])
@pytest.mark.parametrize("method", ["hill", "chat-gan-phase"])
def test_any_lossless_format_keeps_the_message(request, tmp_path, kind, format, method):
    stego = underpaint.hide(request.getfixturevalue(kind), b"kept", password=None, method=method)
    stego.save(path := tmp_path / f"out.{format}")
    assert Image.open(path).format == format.upper()
    assert underpaint.reveal(path).data == b"kept"
    Image.fromarray(np.asarray(Image.open(path))).save(stripped := io.BytesIO(), "png")
    assert underpaint.reveal(stripped).data == b"kept"


@pytest.mark.parametrize("method", ["hill", "chat-gan-phase"])
@pytest.mark.parametrize("kind", ["few colours", "grey as RGB", "opaque alpha"])
def test_it_opens_after_an_optimiser(program, tmp_path, colour, grey, method, kind):
    cover = {
        "few colours": Image.fromarray(colour).quantize(4),
        "grey as RGB": np.dstack([grey] * 3),
        "opaque alpha": Image.fromarray(colour).convert("RGBA"),
    }[kind]
    (path := tmp_path / "out.png").write_bytes(written(cover, method=method).getvalue())
    subprocess.run([program("optipng"), "-quiet", "-force", "-strip", "all", path], check=True)
    assert underpaint.reveal(path).data == b"message"


def test_a_wide_gamut_photo_is_converted_before_it_becomes_a_bmp(examples, tmp_path):
    cover = examples / "photos/rocket.jpg"
    assert peak_signal_noise_ratio(viewed(cover), viewed(written(cover, format="bmp"))) > 55
    with pytest.raises(underpaint.UsageError, match="format='bmp'"):
        underpaint.hide(cover, b"x", password=None, format="png").save(tmp_path / "out.bmp")


@pytest.mark.parametrize("format", ["jpg", "webp", "tiff", "bmp"])
@pytest.mark.parametrize("mode", ["L", "RGB"])
def test_a_pngs_gamma_passes_to_other_formats(colour, format, mode):
    chunks, image = PngInfo(), Image.fromarray(colour // 2 + 40).convert(mode)
    chunks.add(b"gAMA", (100_000).to_bytes(4))
    image.save(cover := io.BytesIO(), "png", pnginfo=chunks)
    expected = 255 * (1.055 * (np.asarray(image.convert("RGB")) / 255) ** (1 / 2.4) - 0.055)
    assert np.abs(viewed(written(cover, format=format)) - expected).mean() < 2


def heic(pixels, **space):
    pillow_heif.from_pillow(Image.fromarray(pixels)).save(file := io.BytesIO(), quality=95, **space)
    return file


def test_a_colour_space_named_by_number_is_kept():
    patch = np.full((64, 64, 3), (200, 100, 50), np.uint8)
    cover = heic(patch, color_primaries=12, transfer_characteristics=13)
    # Display P3's (200, 100, 50), by the matrices of CSS Color 4.
    assert np.abs(viewed(written(cover)).mean((0, 1)) - (215, 93, 31)).max() < 3
    with pytest.raises(underpaint.FileError, match="HDR"):
        written(heic(patch, color_primaries=9, transfer_characteristics=16))


def test_heic_without_its_extra_names_it(colour, monkeypatch):
    cover = heic(colour)
    monkeypatch.setitem(sys.modules, "pillow_heif", None)
    with pytest.raises(underpaint.FileError, match=r"\[heic\]"):
        written(cover)


def test_a_heic_that_is_cut_short_is_refused(outside):
    with pytest.raises(underpaint.FileError, match="cut short"):
        written((outside / "formats/heic/phone.heic").read_bytes()[:-3])


@pytest.mark.parametrize("orientation", range(1, 9))
def test_a_tiff_comes_out_upright(colour, orientation):
    Image.fromarray(colour).save(file := io.BytesIO(), "tiff", tiffinfo={274: orientation})
    assert underpaint.compare(file, viewed(file)).largest_change == 0


def test_a_tiff_with_white_at_zero(grey):
    tifffile.imwrite(file := io.BytesIO(), ~grey * np.uint16(257), photometric="miniswhite")
    assert underpaint.compare(grey, file).largest_change == 0
