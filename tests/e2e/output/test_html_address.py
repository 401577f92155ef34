"""html: the view is in the address, so reload, Back and a link bring it back."""

import pytest
from browser import CONTROL, SHIFT, open_page
from pages import canvas_text, choose, chosen, column, opened, wait_until_drawn, write_page
from trace_writer import Process

MIB = 2**20


@pytest.fixture(scope="module")
def page():
    with open_page() as browser:
        yield browser


@pytest.fixture(scope="module")
def two_gpus(tmp_path_factory):
    """Each GPU gets 40 blocks, a millisecond apart, from three places in turn. GPU 0's are the larger."""
    folder, process = tmp_path_factory.mktemp("two_gpus"), Process()
    gpus = [process.device(ordinal, uuid=f"GPU-{ordinal}") for ordinal in range(2)]
    stacks = [process.stack_through(f"/{name}", "/main") for name in ("mesh", "field", "halo")]
    for number in range(80):
        process.now += 500_000
        size = (2 - number % 2) * (number % 3 + 1) * MIB
        process.allocate((number + 1) << 24, size, device=gpus[number % 2], stack=stacks[number % 3])
    process.end()
    process.write(folder / "trace")
    return write_page(folder / "trace", folder)


def view(page):
    """All that the reader sees and has chosen."""
    groups = "devices", "axis", "grouping", "frames", "direction", "tabs", "heights"
    choices = [chosen(page, group) for group in groups]
    sorts = page.evaluate("[...document.querySelectorAll('th')].map(it => it.ariaSort)")
    return choices, sorts, page.on("#search", "it.value"), page.text("#page"), sorted(canvas_text(page))


def entries(page):
    return page.call("Page.getNavigationHistory")["currentIndex"]


def test_reload_back_and_a_link_in_a_new_browser_give_the_same_view(page, two_gpus):
    actions = [
        lambda: choose(page, "devices", "GPU 1"),
        lambda: page.click("#timeline", x=0.6),
        lambda: page.drag("#timeline", 0.3, 0.8),
        lambda: choose(page, "grouping", "Line"),
        lambda: choose(page, "direction", "Bottom-up"),
        lambda: page.click("#flame", x=0.99, y=0.5),
        lambda: page.press("/", *"Ha&=#% é"),
        lambda: page.click("#groups th:last-child button"),
        lambda: choose(page, "tabs", "Blocks"),
        lambda: page.click("#blocks", x=0.5, y=0.85),
        lambda: choose(page, "heights", "Equal"),
    ]
    with opened(page, two_gpus):
        views = [view(page)]
        assert page.evaluate("location.hash") == ""
        for action in actions:
            action()
            views.append(view(page))
            assert views[-1] != views[-2]
        link = page.evaluate("location.href")
        assert link.startswith("file:")
        page.reload()
        wait_until_drawn(page)
        assert view(page) == views[-1]
        for earlier in reversed(views[:-1]):
            page.travel(-1)
            assert view(page) == earlier
        page.travel(len(actions))
        assert view(page) == views[-1]
    with open_page() as other, opened(other, link):
        assert view(other) == views[-1]


def test_a_gesture_is_one_entry_of_the_history(page, two_gpus):
    def drag_far():
        page.mouse("mousePressed", page.point("#timeline", 0.3), button="left", clickCount=1, modifiers=SHIFT)
        for step in range(1, 5):
            page.mouse("mouseMoved", page.point("#timeline", 0.3 + step / 50), button="left", buttons=1)
        page.mouse("mouseReleased", page.point("#timeline", 0.38), button="left", clickCount=1)

    gestures = [
        lambda: [page.wheel("#timeline", -100, modifiers=CONTROL) for _ in range(4)],
        drag_far,
        lambda: [page.press("ArrowLeft") for _ in range(4)],
        lambda: page.double_click("#timeline"),
        lambda: [page.press(key) for key in "/" + "mesh" * 15],
    ]
    with opened(page, two_gpus):
        for expected, gesture in enumerate(gestures, entries(page) + 1):
            gesture()
            assert entries(page) == expected
        # So many changes are written more slowly, but the last is not lost.
        page.wait(f"location.hash.includes('{'mesh' * 15}')")
        assert entries(page) == expected


def test_a_stale_or_garbled_address_gives_the_usual_view(page, two_gpus):
    addresses = [
        "gpu=7&at=99999&zoom=50_60&by=role&nest=module&focus=gone&block=12345&tab=failures&sort.groups=gone",
        "gpu=&at=NaN&zoom=Infinity_x&axis=__proto__&by=constructor&nest=step&direction=up&pointer=1e999&tab=status",
        "zoom=0.02_0.01&at=-1&sort.nothing=-x&heights",
        "%E0%A4%A&&==&%",
    ]
    with opened(page, two_gpus):
        usual, first = view(page), entries(page)
        for address in addresses:
            choose(page, "grouping", "Line")
            page.evaluate(f"location.hash = '{address}'")
            page.settle()
            assert view(page) == usual
        assert entries(page) == first + 2 * len(addresses)
    with opened(page, f"{two_gpus.as_uri()}#{addresses[0]}&gpu=1&search=halo"):
        assert [name.partition("+")[0] for name in column(page, "groups", "Site")] == ["halo"]


def test_a_hidden_frame_and_a_full_page_screenshot_hang_nothing(page, two_gpus, tmp_path):
    with opened(page, two_gpus):
        drawn = sorted(canvas_text(page))
        page.screenshot(tmp_path / "whole.png", whole=True)
        page.emulate(width=1)
        page.settle()
        page.emulate()
        assert sorted(canvas_text(page)) == drawn

    # As a notebook shows it: in a frame that has no address of its own.
    (tmp_path / "outer.html").write_text("<iframe hidden width=900></iframe>")
    page.visit(tmp_path / "outer.html")
    page.on("iframe", f"it.srcdoc = {two_gpus.read_text()!r}")
    page.wait("frames[0].document.querySelector('h1') && !frames[0].document.querySelector('#status')")
    page.on("iframe", "it.hidden = false")
    page.wait("frames[0].timeline.width > 800")
    page.evaluate("frames[0].document.querySelector('#zoom-in').click()")
    page.wait("frames[0].document.querySelector('#zoom-reset').textContent == '2×'")
    assert not page.errors
