"""Messages that survive being shared."""

import io
import json
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image, ImageFilter, ImageOps, JpegImagePlugin
from skimage.metrics import peak_signal_noise_ratio

import underpaint
from benchmarks.accidents import ACCIDENTS, as_webp
from underpaint.embedding.robust import bands, ground, parcel
from underpaint.embedding.robust.frame import Frame
from underpaint.embedding.robust.slots import SIZES
from underpaint.envelope.keys import Key
from underpaint.lab.evaluation import Subject, evaluate
from underpaint.lab.recipe import read_recipe
from underpaint.lab.training import train
from underpaint.photos.reading import read_photo
from underpaint.photos.services import SERVICES

DATA = np.random.default_rng(1).bytes(256)


def hide(cover, data=DATA, seed=0, **options):
    """With a fixed salt, so that a failure can be repeated."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("secrets.token_bytes", np.random.default_rng(seed).bytes)
        return underpaint.hide(cover, data, **{"password": None, "method": "robust", **options})


def sent(photo, service="whatsapp"):
    return SERVICES[service].send(read_photo(photo)).jpeg


@pytest.fixture(scope="module")
def coffee(examples):
    return Image.open(examples / "photos/coffee.png").copy()


@pytest.fixture(scope="module")
def large(examples, coffee):
    """Real photos side by side, 1800x1200, under a plain sky."""
    rocket = Image.open(examples / "photos/rocket.jpg").resize(coffee.size)
    photo = Image.linear_gradient("L").resize((1800, 1200)).point(lambda v: 140 + v // 4)
    photo = photo.convert("RGB")
    for place in range(6):
        photo.paste((coffee, rocket)[place % 2], (600 * (place % 3), 400 + 400 * (place // 3)))
    return photo


@pytest.fixture(scope="module")
def stego(large):
    return hide(large, min_psnr=42)


@pytest.mark.parametrize("service", SERVICES)
def test_a_service_shrinks_compresses_and_strips(service):
    exif = Image.Exif()
    exif[271] = "a camera"
    Image.new("RGB", (5000, 100), "teal").save(file := io.BytesIO(), "png", exif=exif)
    received = Image.open(io.BytesIO(sent(file.getvalue(), service)))
    longest = {"whatsapp": 1600, "signal": 1600, "telegram": 1280, "x": 4096, "instagram": 1080}
    assert received.width == longest.get(service, 2048)
    assert JpegImagePlugin.get_sampling(received) == 2
    assert not received.getexif()


@pytest.mark.parametrize("service", SERVICES)
def test_it_survives_each_service(stego, service):
    assert underpaint.reveal(sent(stego.image, service)).data == DATA


def test_it_survives_a_codec_and_resampler_that_training_never_saw(stego):
    assert underpaint.reveal(as_webp(stego.image, SERVICES["whatsapp"], 80)).data == DATA


@pytest.mark.parametrize("accident", [name for name in ACCIDENTS if name != "screenshot"])
def test_it_survives_an_accident_and_then_a_service(stego, accident, rng):
    assert underpaint.reveal(sent(ACCIDENTS[accident](stego.image, rng))).data == DATA


def test_a_short_message_in_a_detailed_photo_survives_a_phones_screenshot(coffee, rng):
    made = hide(coffee.resize((1800, 1200)), DATA[:100])
    assert underpaint.reveal(sent(ACCIDENTS["screenshot"](made.image, rng))).data == DATA[:100]


def test_it_survives_the_largest_trim_while_turned(stego):
    trimmed = ImageOps.crop(stego.image, (36, 24, 36, 24)).transpose(Image.Transpose.TRANSVERSE)
    assert underpaint.reveal(sent(trimmed, "signal")).data == DATA


def test_the_sky_is_left_alone_and_the_psnr_is_true(large, stego):
    before, after = np.asarray(large), np.asarray(stego.image)
    assert stego.psnr == pytest.approx(peak_signal_noise_ratio(before, after))
    assert stego.psnr >= 42
    change = np.abs(after - before.astype(int))
    assert change[:360].max() <= 1
    assert change[:360].mean() < change[400:].mean() / 50


@pytest.mark.parametrize("size", [1024, 3000])
def test_kilobytes_fit_at_42_db(large, rng, size):
    data = rng.bytes(size)
    assert underpaint.reveal(sent(hide(large, data, min_psnr=42).image)).data == data


@pytest.mark.parametrize(
    ("size", "mode"),
    [((512, 512), "L"), ((512, 205), "RGB"), ((400, 1000), "RGB"), ((500, 520), "RGB")],
)
def test_every_shape_from_512_pixels_works(coffee, size, mode):
    made = hide(coffee.convert(mode).resize(size), DATA[:100], min_psnr=42)
    assert (made.image.size, made.image.mode) == (size, mode)
    assert underpaint.reveal(sent(made.image.rotate(90, expand=True))).data == DATA[:100]


@pytest.mark.parametrize("size", [(511, 400), (1300, 500), (1, 1)])
def test_a_small_or_narrow_cover_is_refused_with_the_cause(coffee, size):
    cover = coffee.resize(size)
    assert underpaint.capacity(cover, method="robust").bytes == 0
    with pytest.raises(underpaint.DoesNotFitError, match=r"at least 512 pixels.*2\.5 times"):
        hide(cover, b"x")


@given(st.integers(512, 9000), st.floats(1, 2.5), st.floats(0.96, 1), st.floats(0.96, 1))
def test_the_receiver_tries_the_senders_frame(longest, ratio, kept_across, kept_down):
    size = (longest, round(longest / ratio))
    for service in SERVICES.values():
        scale = service.scale(longest)
        received = round(size[0] * scale * kept_across), round(size[1] * scale * kept_down)
        assert set() < set(Frame.suiting(size)) <= set(Frame.candidates(received))


@pytest.mark.parametrize("format", ["png", "jpg"])
def test_capacity_is_kept_and_a_refusal_names_it(coffee, rng, format):
    options = {"min_psnr": 43, "format": format}
    room = underpaint.capacity(coffee, method="robust", **options).bytes
    assert room > 100
    made = hide(coffee, data := rng.bytes(room), name="x" * 64, **options)
    assert (made.format, made.psnr >= 43) == (format, True)
    assert all(underpaint.reveal(sent(made.image, each)).data == data for each in SERVICES)
    with pytest.raises(underpaint.DoesNotFitError) as refusal:
        hide(coffee, rng.bytes(2 * room), **options)
    assert refusal.value.capacity == room
    assert "chat-gan" not in str(refusal.value)


def test_transparent_pixels_are_unchanged(coffee):
    cover = coffee.copy()
    cover.putalpha(Image.radial_gradient("L").resize(cover.size).point(lambda v: 255 * (v < 200)))
    made, hidden = hide(cover, b"round"), np.asarray(cover)[..., 3] == 0
    assert np.array_equal(np.asarray(made.image)[hidden], np.asarray(cover)[hidden])
    assert underpaint.reveal(sent(made.image)).data == b"round"
    with pytest.raises(underpaint.UsageError, match="transparency"):
        hide(cover, b"round", format="jpg")


def test_too_much_damage_is_named_and_never_gives_other_bytes(coffee, rng):
    room = underpaint.capacity(coffee, method="robust").bytes
    image = hide(coffee, rng.bytes(room)).image
    image.paste("white", (0, 100, 600, 340))
    with pytest.raises(underpaint.DamagedError, match="too damaged"):
        underpaint.reveal(image)
    with pytest.raises(underpaint.NoMessageError):
        underpaint.reveal(image.filter(ImageFilter.GaussianBlur(6)))


@pytest.mark.parametrize("first", ["chat-gan-phase", "hill", "robust"])
def test_the_later_of_two_messages_is_found(coffee, first):
    once = hide(coffee, b"old", method=first).image
    assert underpaint.reveal(hide(once, b"new", seed=1)).data == b"new"
    twice = hide(hide(coffee, b"old").image, b"new", seed=1, method=first)
    assert underpaint.reveal(twice).data == b"new"


def test_an_earlier_message_that_would_stay_is_refused(stego):
    with pytest.raises(underpaint.UsageError, match="already holds"):
        hide(ImageOps.mirror(stego.image), b"new")


def test_a_refusal_searches_the_cover_for_an_earlier_message_only_once(examples, monkeypatch):
    searched, usable = [], ground._usable
    monkeypatch.setattr(ground, "_usable", lambda *given: searched.append(1) or usable(*given))
    with pytest.raises(underpaint.DoesNotFitError):
        hide(examples / "photos/rocket.jpg", np.random.default_rng(0).bytes(2500))
    assert len(searched) == 1


def test_detect_finds_it_even_after_sharing(stego, large):
    assert stego.exposure.level == "exposed"
    assert "pilots" in underpaint.detect(sent(stego.image)).reason
    trimmed = ImageOps.crop(stego.image, (20, 9, 0, 14))
    assert "pilots" in underpaint.detect(sent(trimmed)).reason
    assert "pilots" not in underpaint.detect(sent(large)).scores


def test_the_command_keeps_a_jpeg_a_jpeg(run, examples, tmp_path):
    (tmp_path / "photo.jpg").write_bytes((examples / "photos/rocket.jpg").read_bytes())
    done = run("hide", "photo.jpg", "--text", "Noon", "--method", "robust", "--json")
    facts = json.loads(done.stdout)
    assert (facts["output"], facts["survives_sharing"]) == ("photo-1.jpg", True)
    (tmp_path / "got.jpg").write_bytes(sent("photo-1.jpg"))
    assert run("reveal", "got.jpg").stdout == b"Noon"
    assert b"password" in run("reveal", "got.jpg", status=3, UNDERPAINT_PASSWORD="no").stderr
    assert b"--method robust" in run("hide", "cover.png", "--text", "Noon").stderr


def test_evaluate_tells_which_methods_survive(examples):
    subjects = [Subject(name, size=50, services=("signal",)) for name in ("robust", "hill")]
    found = evaluate(subjects, [examples / "photos"], crop=0, limit=1, vgg=False, inception=False)
    assert [each["measures"]["survived_signal"]["mean"] for each in found["results"]] == [1, 0]
    assert found["results"][0]["example"]


def test_a_model_of_ones_own_is_a_key(examples, coffee, tmp_path):
    recipe, model = replace(read_recipe("robust"), steps=3, batch=2), tmp_path / "own.model"
    train(recipe, [examples / "photos"], model)
    received = sent(hide(coffee, b"mine", method=None, model=model, min_psnr=35).image)
    assert underpaint.reveal(received, model=model).data == b"mine"
    with pytest.raises(underpaint.NoMessageError):
        underpaint.reveal(received)


@given(st.binary(max_size=400))
def test_a_parcel_gives_its_payload_back(payload):
    wrapped = parcel.wrapped(payload, Key(None))
    assert len(wrapped) in SIZES
    assert parcel.most_payload(len(wrapped)) >= len(payload)
    assert parcel.unwrapped(wrapped, None) == payload


def test_the_transform_is_orthonormal_and_blind_to_brightness(rng):
    carriers = rng.normal(size=(8, 16, 32)).astype(np.float32)
    plane = bands.synthesised(carriers)
    assert np.square(plane).sum() == pytest.approx(np.square(carriers).sum(), rel=1e-5)
    assert np.allclose(bands.analysed(plane + 200)[bands.CARRIERS], carriers, atol=1e-3)
    trimmed = bands.analysed(np.full_like(plane, 200), bands.Placing((3.3, 1), (2, 2.7)))
    assert np.abs(trimmed[1:]).max() < 1e-3
