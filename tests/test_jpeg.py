"""JPEG files down to their coefficients and back, and what of their metadata is passed on."""

import io
import struct
import warnings
from contextlib import suppress
from xml.etree import ElementTree

import jpeglib
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image, IptcImagePlugin
from PIL.ExifTags import GPS, IFD, Base

import underpaint
from underpaint.photos.crops import crops
from underpaint.photos.jpeg import segments
from underpaint.photos.jpeg.coefficients import Coefficients
from underpaint.photos.jpeg.history import was_jpeg
from underpaint.photos.jpeg.privacy import Scrubber
from underpaint.photos.reading import read_photo

KINDS = [
    {},
    {"optimize": True, "subsampling": 0, "quality": 97},
    {"progressive": True},
    {"progressive": True, "subsampling": 1, "restart_marker_blocks": 5},
    {"restart_marker_rows": 1, "quality": 30, "comment": "mine"},
    {"keep_rgb": True, "subsampling": 0},
]


def jpeg(pixels, format="jpeg", **options):
    image = pixels if isinstance(pixels, Image.Image) else Image.fromarray(pixels)
    image.save(file := io.BytesIO(), format, **options)
    return file.getvalue()


def hidden(cover, **options):
    stego = underpaint.hide(cover, b"x" * 20 + bytes(range(99)), password=None, **options)
    stego.save(file := io.BytesIO())
    assert underpaint.reveal(file.getvalue()).data.endswith(bytes(range(99)))
    return file.getvalue()


def opened(file):
    return Coefficients.read(segments.split(file)[0])


def with_segment(file, marker, body):
    return file[:2] + bytes([255, marker]) + (len(body) + 2).to_bytes(2) + body + file[2:]


@settings(max_examples=40)
@given(
    st.sampled_from(KINDS),
    st.sampled_from(["L", "RGB", "CMYK"]),
    st.integers(1, 70),
    st.integers(1, 70),
)
def test_a_file_is_written_back_byte_for_byte(colour, kind, mode, height, width):
    file = jpeg(Image.fromarray(colour[:height, :width]).convert(mode), **kind)
    read = opened(file)
    assert segments.joined(read.moved(0 * read.real).written()) == file


def test_so_are_files_from_cameras_and_editors(outside):
    paths = [*outside.glob("formats/*/*.jpg"), *outside.glob("val/large/*.jpg")]
    for path in [*paths, *sorted(outside.glob("train/*/*.jpg"))[::40]]:
        parts, trailer = segments.split(path.read_bytes())
        assert segments.joined(Coefficients.read(parts).written()) + trailer == path.read_bytes()


@pytest.mark.parametrize("kind", KINDS)
def test_the_stego_file_is_the_covers_but_for_a_few_coefficients(kind, colour, tmp_path):
    (tmp_path / "cover.jpg").write_bytes(cover := jpeg(colour, **kind))
    (tmp_path / "stego.jpg").write_bytes(stego := hidden(cover))
    before, after = (jpeglib.read_dct(str(tmp_path / name)) for name in ("cover.jpg", "stego.jpg"))
    for name, ours in zip(("Y", "Cb", "Cr"), opened(stego).planes(), strict=True):
        assert (getattr(after, name) == ours).all()
        assert np.abs(ours - getattr(before, name)).max() <= 1
    assert 50 < np.count_nonzero(opened(stego).real != opened(cover).real) < 500
    for old, new in zip(segments.split(cover)[0], segments.split(stego)[0], strict=True):
        fitted = old.marker == segments.DHT and {"optimize", "progressive"} & set(kind)
        assert old.marker == new.marker
        assert fitted or old.body == new.body


@pytest.mark.parametrize("optimise", [False, True])
def test_libjpeg_would_have_written_the_same_scan(optimise, colour, tmp_path):
    """With its fitted tables and its blocks past the edge; so the message outlives an optimiser."""
    (path := tmp_path / "a.jpg").write_bytes(hidden(jpeg(colour[:180, :210], optimize=optimise)))
    with jpeglib.version("turbo210"):
        image = jpeglib.read_dct(str(path))
        image.write_dct(str(tmp_path / "b.jpg"), flags=["+OPTIMIZE_CODING"] * optimise)
    ours, theirs = (segments.split((tmp_path / n).read_bytes())[0] for n in ("a.jpg", "b.jpg"))
    assert ours[-1].scan == theirs[-1].scan
    assert underpaint.reveal(tmp_path / "b.jpg").data.startswith(b"xxx")


@settings(max_examples=300)
@given(
    st.sampled_from(KINDS),
    st.lists(st.tuples(st.floats(0, 0.999), st.integers(0, 255)), min_size=1, max_size=4),
)
def test_a_damaged_file_is_read_or_refused(colour, kind, damage):
    file = bytearray(jpeg(colour[:24, :40], **kind))
    for place, value in damage:
        file[int(place * len(file))] = value
    with suppress(ValueError):
        parts = segments.split(bytes(file))[0]
        if all(max(s.body[1:4:2], default=0) < 2 for s in parts if 0xC0 <= s.marker <= 0xC2):
            read = Coefficients.read(parts)
            assert (opened(segments.joined(read.written())).real == read.real).all()


@pytest.mark.parametrize("flaw", ["stray bytes", "no end"])
def test_a_flawed_file_that_viewers_open_is_not_compressed_again(colour, flaw):
    clean = jpeg(colour, quality=60)
    cover = clean[:20] + b"\0\0" + clean[20:] if flaw == "stray bytes" else clean[:-2] + bytes(99)
    assert np.count_nonzero(opened(hidden(cover)).real != opened(clean).real) < 500


@pytest.mark.parametrize("count", [1, 9])
def test_the_orientation_outlives_malformed_exif(colour, count):
    """The directory has no pointer to a next one, and may claim more entries than it has."""
    tiff = b"II*\0" + struct.pack("<IHHHII", 8, count, Base.Orientation, 3, 1, 6)
    cover = with_segment(jpeg(colour), 0xE1, b"Exif\0\0" + tiff)
    with warnings.catch_warnings(action="ignore"):
        assert read_photo(hidden(cover)).pixels.shape == read_photo(cover).pixels.shape


def test_a_crop_is_not_compressed_again(colour):
    photo = read_photo(jpeg(colour, subsampling=0, progressive=True))
    assert (crops(photo, 64, 2, keep_jpeg=True)[3].pixels == photo.pixels[88:152, 112:176]).all()


@pytest.fixture
def located(colour):
    exif = Image.Exif()
    exif.update({Base.Make: "Maker", Base.Orientation: 6, Base.Software: "Firmware 2"})
    exif[IFD.Exif] = {Base.ISOSpeedRatings: 200, Base.MakerNote: b"note: Timbuktu"}
    exif[IFD.GPSInfo] = {GPS.GPSLatitudeRef: "N", GPS.GPSMapDatum: "gps: Timbuktu"}
    xmp = (
        b'<x:xmpmeta xmlns:x="x"><rdf:Description xmlns:rdf="r" xmlns:exif="e" xmlns:drone="d" '
        b'exif:Rating="5" exif:GPSLatitude="Timbuktu" exif:Capacity="7">'
        b"<exif:City>Timbuktu</exif:City><GPSLongitude>Timbuktu</GPSLongitude>"
        b"<exif:LocationShown><rdf:li>Timbuktu</rdf:li></exif:LocationShown>"
        b"<drone:Target>Timbuktu</drone:Target><exif:title><rdf:Alt/></exif:title>"
        b"</rdf:Description></x:xmpmeta>"
    )
    iptc = b"\x1c\x02\x5a\0\x08Timbuktu\x1c\x02\x50\0\x03Ann"
    resources = b"8BIM\4\4\0\0" + len(iptc).to_bytes(4) + iptc + b"\0"
    resources += b"8BIM\4\x0c\0\0\0\0\0\x0ca thumbnail!"
    file = with_segment(jpeg(colour, exif=exif, xmp=xmp), 0xED, b"Photoshop 3.0\0" + resources)
    return with_segment(file, 0xE6, b"GoPro\0Timbuktu") + b"a film shot in Timbuktu"


def test_the_place_goes_and_the_rest_stays(located):
    stego = hidden(located)
    assert b"Timbuktu" not in stego
    assert b"a thumbnail" not in stego
    assert b"<rdf:Alt" in stego
    image = Image.open(io.BytesIO(stego))
    exif = image.getexif()
    assert (exif[Base.Make], exif[Base.Orientation], exif[Base.Software]) == (
        "Maker",
        6,
        "Firmware 2",
    )
    assert exif.get_ifd(IFD.Exif) == {Base.ISOSpeedRatings: 200}
    assert IFD.GPSInfo not in exif
    assert IptcImagePlugin.getiptcinfo(image) == {(2, 80): b"Ann"}
    assert ElementTree.fromstring(image.info["xmp"])[0].attrib == {
        "{e}Rating": "5",
        "{e}Capacity": "7",
    }


def test_the_place_stays_if_asked(located):
    stego = hidden(located, keep_location=True)
    assert Image.open(io.BytesIO(stego)).getexif().get_ifd(IFD.GPSInfo)[GPS.GPSLatitudeRef] == "N"
    assert stego.count(b"Timbuktu") == 7


@settings(max_examples=150)
@given(st.lists(st.tuples(st.integers(0, 700), st.integers(0, 255)), min_size=1, max_size=6))
def test_damaged_metadata_costs_no_photo(colour, damage):
    exif = Image.Exif()
    exif.update({Base.Make: "Maker", IFD.Exif: {Base.MakerNote: b"123456"}, IFD.GPSInfo: {1: "N"}})
    body = bytearray(exif.tobytes())
    for place, value in damage:
        body[6 + place % (len(body) - 6)] = value
    kept = Scrubber(999, False).scrubbed([segments.Segment(segments.APP1, bytes(body))], False)
    assert [len(segment.body) for segment in kept] in ([], [len(body)])


@pytest.mark.parametrize(("side", "stays"), [(50, True), (120, False)])
def test_only_a_small_thumbnail_stays(colour, side, stays):
    thumbnail = jpeg(colour[:side, :side])
    entries = [(0x201, 4, 1, 56), (0x202, 4, 1, len(thumbnail))]
    tiff = b"II*\0" + struct.pack("<IHHHIIIH", 8, 1, Base.Orientation, 3, 1, 1, 26, 2)
    tiff += b"".join(struct.pack("<HHII", *entry) for entry in entries) + bytes(4) + thumbnail
    stego = hidden(with_segment(jpeg(colour), 0xE1, b"Exif\0\0" + tiff))
    assert (thumbnail[-99:] in stego) == stays
    assert bool(Image.open(io.BytesIO(stego)).getexif().get_ifd(IFD.IFD1)) == stays


@pytest.mark.parametrize(("side", "frames"), [(50, 2), (120, 1)])
def test_only_a_small_appended_picture_stays(colour, side, frames):
    second = Image.fromarray(colour[:side, :side, 0])
    cover = jpeg(colour, "mpo", save_all=True, append_images=[second], optimize=True)
    stego = Image.open(io.BytesIO(hidden(cover)))
    assert getattr(stego, "n_frames", 1) == frames
    stego.seek(frames - 1)
    assert np.asarray(stego).shape == ((side, side) if frames == 2 else colour.shape)


def test_a_phone_photo_keeps_its_gain_map_and_loses_its_place(outside):
    cover = outside / "val/large/pixel6pro_sky.jpg"
    file = hidden(cover)
    before, after = Image.open(cover), Image.open(io.BytesIO(file))
    assert file.endswith(segments.split(cover.read_bytes())[1])
    assert after.info["icc_profile"] == before.info["icc_profile"]
    old, new = (image.getexif().get_ifd(IFD.Exif) for image in (before, after))
    assert old.keys() - new.keys() <= {Base.UserComment}
    assert new.items() <= old.items()
    assert IFD.GPSInfo in before.getexif()
    assert IFD.GPSInfo not in after.getexif()


@pytest.mark.parametrize("quality", [50, 80, 96])
def test_pixels_that_were_a_jpeg_are_known_even_cropped_and_turned(colour, grey, quality):
    for pixels in (colour, grey):
        assert not was_jpeg(read_photo(pixels))
        decoded = np.asarray(Image.open(io.BytesIO(jpeg(pixels, quality=quality))))
        assert was_jpeg(read_photo(decoded))
        assert was_jpeg(read_photo(np.rot90(decoded[3:, 5:])))
