"""Write a trace's page, read the data in it, and open it in Chromium.

Run as a program, it draws the demo's page as docs/demo.png.
"""

import base64
import gzip
import json
import re
import tempfile
from contextlib import contextmanager
from pathlib import Path

from browser import open_page
from harness import PROGRAMS, SOURCE, tool

SPY = """window.drawn = new Set();
    const fillText = CanvasRenderingContext2D.prototype.fillText;
    CanvasRenderingContext2D.prototype.fillText = function (text, ...rest) {
        drawn.add(`${this.canvas.id}: ${text}`);
        fillText.call(this, text, ...rest);
    };
    dispatchEvent(new Event('resize'));"""


def write_page(trace, folder, *options):
    path = folder / "page.html"
    tool("html", trace, "-o", path, *options)
    return path


def embedded(path, name):
    """The document "report", "page" or "diff"."""
    (packed,) = re.findall(rf'id="{name}-data">([^<]*)<', path.read_text())
    return json.loads(gzip.decompress(base64.b64decode(packed, validate=True)))


def holdings(track):
    """Each moment of a track of the page's data, with {holder: bytes} at it."""
    held = {}
    for moment in track["moments"]:
        held.update(zip(moment["changes"][::3], moment["changes"][1::3]))
        yield moment, held


def wait_until_drawn(page):
    page.wait("!document.querySelector('#status')?.innerText.includes('draws itself') || performance.now() > 60000")
    assert page.text("h1"), page.errors


@contextmanager
def opened(page, path, **appearance):
    """Draw the file in the browser's `page`. Whatever is done to it must cause no error and no request."""
    page.errors, page.requests = [], []
    page.emulate(**appearance)
    page.visit("about:blank")  # Or an address that differs only after its # would not be loaded anew.
    page.visit(path)
    wait_until_drawn(page)
    yield
    page.settle()
    assert not page.errors and not page.requests, (page.errors, page.requests)


def canvas_text(page):
    """What the canvases write when they are next drawn, each as "ID: TEXT"."""
    page.evaluate(f"{{ {SPY} }}")
    page.settle()
    return page.evaluate("[...drawn]")


def choose(page, group, label):
    """Press the button of `group`, or pick the entry of that menu, whose text starts with `label`."""
    place = page.on(f"#{group}", f"[...it.children].findIndex(child => child.textContent.startsWith('{label}'))")
    assert place >= 0, f"#{group} offers no {label}"
    if page.on(f"#{group}", "it.tagName") != "SELECT":
        return page.click(f"#{group} > :nth-child({place + 1})")
    page.on(f"#{group}", "it.focus()")
    distance = place - page.on(f"#{group}", "it.selectedIndex")
    page.press(*["ArrowDown" if distance > 0 else "ArrowUp"] * abs(distance))


def chosen(page, group):
    return page.on(f"#{group}", "it.querySelector(':checked, [aria-pressed=true]')?.textContent")


def column(page, table, title):
    """The cells beneath that heading, whether or not the table's tab is open."""
    cells = f"[...it.querySelectorAll('td[data-title=\"{title}\"]')]"
    return page.on(f"#{table} tbody", f"{cells}.map(cell => cell.innerText.trim())")


def out_of_sight(page):
    """The text in the page that lies beyond the window's right edge, or that an ancestor cuts off."""
    return page.evaluate("""[...document.querySelectorAll('.figure, .place, .where')].filter(it => {
        const box = it.getBoundingClientRect();
        let right = innerWidth;
        for (let up = it.parentElement; up; up = up.parentElement)
            if (getComputedStyle(up).overflowX != 'visible') right = Math.min(right, up.getBoundingClientRect().right);
        return box.width && box.right > right + 1;
    }).map(it => it.textContent)""")


def draw_demo():
    with tempfile.TemporaryDirectory() as name, open_page() as page:
        folder = Path(name)
        tool("run", "--mock-gpu", "-o", folder / "gpumemtrace.demo", PROGRAMS / "demo")
        with opened(page, write_page(folder / "gpumemtrace.demo", folder), width=1200):
            bottom = page.on("#flame", "it.parentNode.getBoundingClientRect().bottom")
            page.emulate(width=1200, height=round(bottom) + 12)
            page.screenshot(SOURCE / "docs/demo.png")


if __name__ == "__main__":
    draw_demo()
