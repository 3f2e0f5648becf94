"""`underpaint serve`."""

import sys
import webbrowser

import click

from underpaint.cli import options
from underpaint.cli.terminal import show, show_json, tell


@click.command()
@click.option(
    "--port",
    type=click.IntRange(0, 65535),
    default=0,
    metavar="N",
    help="The port on 127.0.0.1.  [default: any free one]",
)
@click.option("--no-browser", is_flag=True, help="Only print the address.")
@options.as_json
def serve(port: int, no_browser: bool, as_json: bool) -> None:
    """Open a page for hiding, revealing and detecting. Only this computer can reach it.

    \b
      underpaint serve
      underpaint serve --port 8000 --no-browser
    """
    from underpaint.web.server import listening, run

    with listening(port) as socket:
        url = f"http://127.0.0.1:{socket.getsockname()[1]}/"
        if as_json:
            show_json({"url": url})
        else:
            show(url)
            tell("The page is at this address until you press Ctrl-C.")
        if not (no_browser or as_json) and sys.stdout.isatty():
            webbrowser.open(url)
        run(socket)
