"""The local page, in real Chromium, and its server's guards."""

import http.client
import json
import os
import re
import subprocess
import sys
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect, sync_playwright

import underpaint
from underpaint.photos.reading import read_photo
from underpaint.photos.services import SERVICES
from underpaint.web.server import CONTENT_TYPE, framed

expect.set_options(timeout=90_000)
OFFLINE = ["--disable-quic", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"]


@pytest.fixture(scope="module")
def url(tmp_path_factory):
    """When the tests are over, the server must have written no file and logged nothing."""
    home = tmp_path_factory.mktemp("server")
    environment = os.environ | {"TMPDIR": str(home), "HOME": str(home)}
    command = [sys.executable, "-m", "underpaint", "serve"]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
    with subprocess.Popen(command, cwd=home, env=environment, **pipes) as server:
        yield server.stdout.readline().strip()
        server.terminate()
        assert server.stdout.read().splitlines()[1:] == ["Interrupted."]
    assert not list(home.iterdir())


@pytest.fixture(scope="module")
def browser(program):
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program("chromium"), args=OFFLINE)


@pytest.fixture
def page(browser, url):
    with browser.new_context() as context:
        page, requested, faults = context.new_page(), [], []
        page.set_default_timeout(90_000)
        page.on("request", lambda request: requested.append(request.url))
        page.on("pageerror", lambda error: faults.append(error))
        page.on("console", lambda message: message.type == "error" and faults.append(message.text))
        page.goto(url)
        yield page
    assert not faults
    assert all(each.removeprefix("blob:").startswith(url) for each in requested)


def downloaded(page, panel):
    with page.expect_download() as download:
        page.locator(f"#{panel} .download").click()
    return download.value.suggested_filename, download.value.path()


def drop(page, selector, path):
    """A real drop, as from a file manager."""
    box, session = page.locator(selector).bounding_box(), page.context.new_cdp_session(page)
    data = {"items": [], "files": [str(path)], "dragOperationsMask": 1}
    for type in ("dragEnter", "dragOver", "drop"):
        session.send(
            "Input.dispatchDragEvent",
            {"type": type, "x": box["x"] + 30, "y": box["y"] + 20, "data": data},
        )


def test_hide_compare_download_reveal_and_detect(page, examples, tmp_path, rng):
    (secret := tmp_path / "<b>größe.bin").write_bytes(data := rng.bytes(200_000))
    drop(page, "#hide [name=photo]", examples / "photos/coffee.png")
    drop(page, "#hide [name=file]", secret)
    expect(page.locator("#hide output")).to_contain_text("only if it compresses")
    page.get_by_label("Most room").check()
    expect(page.locator("#hide output")).to_have_text(re.compile(r"^200 kB of 2\d\d\S* kB$"))
    page.fill("#hide [name=password]", "sesame")
    page.fill("#hide [name=again]", "sesamy")
    page.get_by_role("button", name="Hide it").click()
    expect(page.locator("#hide [role=alert]")).to_contain_text("differ")
    page.fill("#hide [name=again]", "sesame")
    page.get_by_role("button", name="Hide it").click()
    name, stego = downloaded(page, "hide")
    assert (name, underpaint.reveal(stego, password="sesame").data) == ("coffee-1.png", data)

    page.get_by_label("Compare before and after").fill("20")
    expect(page.locator("[data-picture=before]")).to_have_css("clip-path", "inset(0px 80% 0px 0px)")
    page.get_by_label("Show the difference").check()
    expect(page.locator("[data-picture=difference]")).to_be_visible()
    expect(page.locator("[data-picture=difference]")).to_have_js_property("naturalWidth", 600)
    page.fill("#hide [name=password]", "another")
    expect(page.locator("#hide .download")).to_be_hidden()

    page.get_by_role("tab", name="Reveal").click()
    page.set_input_files("#reveal [name=photo]", stego)
    for password in ("wrong", "sesame"):
        page.fill("#reveal [name=password]", password)
        page.get_by_role("button", name="Reveal it").click()
        expect(page.locator("#reveal :is([role=alert], .download):visible")).to_contain_text(
            "no message" if password == "wrong" else "<b>größe.bin"
        )
    assert downloaded(page, "reveal")[1].read_bytes() == data

    page.get_by_role("tab", name="Detect").click()
    page.set_input_files("#detect [name=photo]", stego)
    page.get_by_role("button", name="Examine it").click()
    expect(page.locator("#detect h2")).to_have_text("It holds a message")


def test_by_keyboard_alone_with_a_public_key(page, examples, tmp_path):
    def keys(*pressed):
        for key in pressed:
            page.keyboard.press(key)

    def choose(path):
        with page.expect_file_chooser() as chooser:
            keys("Space")
        chooser.value.set_files(path)

    page.on("filechooser", lambda _: None)
    (identity := underpaint.Identity.generate()).save(tmp_path / "key.txt")
    text = "<img src=x onerror=alert(1)> שלום"
    keys("Tab", "Tab")
    choose(examples / "photos/rocket.jpg")
    keys("Tab")
    page.keyboard.type(text)
    keys("Tab", "Tab", "ArrowDown", "ArrowDown", "Tab", "ArrowDown", "Tab")
    page.keyboard.type(str(identity.recipient))
    keys("Enter")
    expect(page.locator("#hide .result")).to_be_focused()
    with page.expect_download() as download:
        keys("Tab", "Enter")
    sent = SERVICES["whatsapp"].send(read_photo(download.value.path()))
    (tmp_path / "got.jpg").write_bytes(sent.jpeg)

    page.get_by_role("tab", name="Hide").focus()
    keys("ArrowRight", "Tab")
    choose(tmp_path / "got.jpg")
    keys("Tab", "ArrowDown", "Tab")
    choose(tmp_path / "key.txt")
    keys("Tab", "Enter")
    expect(page.locator("#reveal pre")).to_have_text(text)


def test_it_fits_a_phone_in_light_and_dark(page, examples):
    page.set_viewport_size({"width": 320, "height": 640})
    page.set_input_files("#hide [name=photo]", examples / "photos/rocket.jpg")
    page.get_by_label("Anyone").check()
    page.get_by_role("button", name="Hide it").click()
    expect(page.locator("#hide [role=alert]")).to_contain_text("type a text")
    page.fill("#hide textarea", "Noon")
    page.get_by_role("button", name="Hide it").click()
    expect(page.locator(".comparison")).to_be_visible()
    backgrounds = set()
    for scheme in ("light", "dark"):
        page.emulate_media(color_scheme=scheme)
        backgrounds.add(page.evaluate("getComputedStyle(document.body).backgroundColor"))
    assert len(backgrounds) == 2
    assert page.evaluate("document.documentElement.scrollWidth") == 320


def answer(url, method, path, body=None, **headers):
    connection = http.client.HTTPConnection(urlsplit(url).netloc)
    headers = {"Content-Type": CONTENT_TYPE} | {k.replace("_", "-"): v for k, v in headers.items()}
    connection.request(method, path, body, headers)
    with connection.getresponse() as response:
        return response.status, response.read(), response.headers


@pytest.mark.parametrize(
    ("method", "path", "headers", "status"),
    [
        ("GET", "/", {"Host": "rebound.invalid"}, 403),
        ("GET", "/", {"Host": "127.0.0.1:1"}, 403),
        ("POST", "/api/detect", {"Origin": "http://other.invalid"}, 403),
        ("POST", "/api/detect", {"Origin": "null"}, 403),
        ("OPTIONS", "/api/detect", {"Origin": "http://127.0.0.1:1"}, 403),
        ("POST", "/api/detect", {"Content_Type": "text/plain"}, 415),
        ("POST", "/api/detect", {"Content_Length": str(1 << 30)}, 413),
        ("POST", "/api/detect", {"Transfer_Encoding": "chunked"}, 411),
        ("POST", "/api/detect", {}, 400),
        ("GET", "/../server.py", {}, 404),
    ],
)
def test_the_server_answers_only_its_own_page(url, method, path, headers, status):
    found, _, sent = answer(url, method, path, **headers)
    assert found == status
    assert "Access-Control-Allow-Origin" not in sent
    assert sent["Content-Security-Policy"].startswith("default-src 'self'")


def test_a_recipient_is_never_read_as_a_path(url, examples, tmp_path):
    (tmp_path / "public").write_text(str(underpaint.Identity.generate().recipient))
    fields = {"goal": "hidden", "recipient": str(tmp_path / "public")}
    files = {"photo": (examples / "photos/rocket.jpg").read_bytes(), "message": b"x"}
    _, lines, _ = answer(url, "POST", "/api/hide", b"".join(framed(fields, files)))
    assert "not an age key" in json.loads(lines.splitlines()[-1])["error"]
