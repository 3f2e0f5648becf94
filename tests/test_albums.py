"""One message over several photos."""

import json
import os
from dataclasses import replace
from itertools import combinations
from pathlib import Path

import pytest
import reedsolo
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

import underpaint
from underpaint import album
from underpaint.codes.erasure import interpolated

HERE = ("--workers", "1")
"""Starting workers takes longer than these photos do."""


@pytest.fixture
def covers(colour):
    return [colour[: 100 + 10 * n, 20 * n : 20 * n + 110] for n in range(5)]


@given(st.lists(st.integers(0, 255), min_size=1, max_size=12), st.permutations(range(255)))
def test_shards_are_the_values_of_a_polynomial(terms, points):
    reedsolo.init_tables(0x11D)

    def value(x):
        return bytes([reedsolo.gf_poly_eval(terms, x)])

    known, wanted = points[: len(terms)], points[-3:]
    assert interpolated({x: value(x) for x in known}, wanted) == list(map(value, wanted))


@given(
    st.binary(min_size=1, max_size=600),
    st.lists(st.integers(0, 400), min_size=1, max_size=8),
    st.data(),
)
def test_any_sufficient_subset_gives_it_back(packed, rooms, data):
    spares = data.draw(st.integers(0, len(rooms) - 1))
    try:
        parts = album.split(packed, rooms, spares)
    except underpaint.DoesNotFitError as error:
        assert error.capacity < len(packed)  # noqa: PT017
        return
    assert all(len(part.payload()) <= rooms[place] for place, part in parts.items())
    payloads = data.draw(st.permutations([part.payload() for part in parts.values()]))[spares:]
    assert album.whole(payloads * 2) == packed
    if len(payloads) > 1:
        with pytest.raises(underpaint.IncompleteError) as refusal:
            album.whole(payloads[1:] * 2)
        assert refusal.value.missing == 1


def test_the_largest_album(rng):
    parts = list(album.split(packed := rng.bytes(20_000), [200] * 255, 100).values())
    assert album.joined(parts[100:]) == packed
    with pytest.raises(underpaint.UsageError, match="at most 255"):
        album.split(packed, [200] * 256, 0)


def test_a_false_part_never_gives_other_bytes():
    first, second, _ = album.split(b"a true message", [99] * 3, 1).values()
    with pytest.raises(underpaint.DamagedError, match="false"):
        album.joined([first, replace(second, shard=b"a false")])


def test_photos_in_any_order_and_among_others(covers, rng):
    data = rng.bytes(2 * underpaint.capacity(covers[0]).bytes)
    stegos = underpaint.hide_album(covers, data, spares=2, password=None, name="big.bin")
    other = underpaint.hide_album(covers, b"another album", password=None, method="lsb")
    for some in combinations(reversed(stegos), 3):
        message = underpaint.reveal_album([other[0], b"junk", *some, covers[0]])
        assert (message.data, message.name) == (data, "big.bin")
    with pytest.raises(underpaint.IncompleteError, match="needs 2 more"):
        underpaint.reveal(stegos[0])
    with pytest.raises(underpaint.UsageError, match="2 different messages"):
        underpaint.reveal_album(stegos + other)


def test_the_command(run, covers, rng):
    os.mkdir("trip")
    for n, cover in enumerate(covers):
        Image.fromarray(cover).save(f"trip/{n}.{'jpg' if n else 'png'}")
    Image.new("RGB", (8, 8)).save("trip/tiny.png")
    Path("trip/broken.jpg").write_text("no photo")
    Path("film").write_bytes(data := rng.bytes(20_000))
    assert b"--album" in run("hide", "trip/0.png", "film", status=4).stderr
    hid = json.loads(
        run("hide", "trip", "film", "--album", "--spares", "1", "-o", "out", "--json").stdout
    )
    assert (hid["needed"], sum("skipped" in row for row in hid["photos"])) == (4, 2)
    first, second, *others = sorted(Path("out").iterdir())
    first.unlink()
    assert run("reveal", "out", "--album", "-o", "-").stdout == data
    assert run("reveal", *others, second, "-o", "-", *HERE).stdout == data
    assert json.loads(run("reveal", *others, "--json", *HERE, status=5).stdout)["missing"] == 1
    Path("film").write_bytes(rng.bytes(200_000))
    run("hide", "trip", "film", "--album", "-o", "more", "--method", "lsb", *HERE, status=4)
    assert not Path("more").exists()


def test_two_albums_are_never_mixed_and_no_photo_is_lost(run, covers):
    os.mkdir("trip")
    for n in range(2):
        Image.fromarray(covers[n]).save(f"trip/{n}.png")
    hide = ("hide", "trip", "--album", "-o", "out", "--method", "hill", *HERE)
    run(*hide, "--text", "old")
    run(*hide, "--text", "new", "--name", "0.png", "--force")
    assert run("reveal", "out", "--album", "-o", "-", *HERE).stdout == b"new"
    done = run("reveal", "out", "--album", "-o", "out", "--force", *HERE, status=6)
    assert b"never" in done.stderr
    os.rename("trip/1.png", "trip/2.png")
    assert b"of its own" in run(*hide, "--text", "third", "--force", status=6).stderr
    assert sorted(os.listdir("out")) == ["0.png", "1.png"]


def test_unreadable_photos_are_not_called_empty():
    with pytest.raises(underpaint.FileError, match="known format"):
        underpaint.reveal_album([b"junk", b"more junk"])
