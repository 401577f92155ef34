"""Headless Chromium, driven through its DevTools pipe.

    with open_page(tmp_path / "page.html") as page:
        page.wait("document.querySelector('canvas')")
        page.click("canvas", x=0.25)
        assert "peak" in page.text("h1")
        assert page.errors == [] and page.requests == []
"""

import base64
import fcntl
import json
import os
import select
import signal
import subprocess
import tempfile
from contextlib import contextmanager
from pathlib import Path

from harness import TIMEOUT_SECONDS, executable

FLAGS = [
    "--headless",
    "--remote-debugging-pipe",
    "--no-first-run",
    "--disable-gpu",
    "--disable-dev-shm-usage",
    "--disable-extensions",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-smooth-scrolling",
    "--hide-scrollbars",
    "--no-proxy-server",
    "--host-resolver-rules=MAP * ~NOTFOUND",
]
if os.geteuid() == 0:
    FLAGS.append("--no-sandbox")  # Chromium does not start as root with its sandbox.
KEY_CODES = {"Tab": 9, "Enter": 13, "Escape": 27, "End": 35, "Home": 36}
KEY_CODES |= {"ArrowLeft": 37, "ArrowUp": 38, "ArrowRight": 39, "ArrowDown": 40}
SHIFT, CONTROL = 8, 2


class Page:
    """One tab. `errors` has its exceptions, dialogs and console errors; `requests` each URL but its own."""

    def __init__(self, commands, replies):
        self.commands, self.replies, self.unread = commands, replies, b""
        self.last_id, self.session, self.url, self.loaded = 0, None, None, False
        self.errors, self.requests = [], []
        target = self.call("Target.createTarget", url="about:blank")["targetId"]
        self.session = self.call("Target.attachToTarget", targetId=target, flatten=True)["sessionId"]
        for domain in ("Page", "Runtime", "Log", "Network"):
            self.call(f"{domain}.enable")

    def send(self, method, **parameters):
        self.last_id += 1
        message = {"id": self.last_id, "method": method, "params": parameters}
        if self.session:
            message["sessionId"] = self.session
        self.commands.write(json.dumps(message).encode() + b"\0")
        self.commands.flush()
        return self.last_id

    def receive(self):
        while b"\0" not in self.unread:
            assert select.select([self.replies], [], [], TIMEOUT_SECONDS)[0], f"Chromium is silent: {self.errors}"
            more = os.read(self.replies, 1 << 20)
            assert more, "Chromium ended"
            self.unread += more
        text, self.unread = self.unread.split(b"\0", 1)
        message = json.loads(text)
        self.notice(message.get("method"), message.get("params"))
        return message

    def notice(self, event, details):
        if event == "Page.loadEventFired":
            self.loaded = True
        elif event == "Network.requestWillBeSent" and details["request"]["url"] != self.url.partition("#")[0]:
            self.requests.append(details["request"]["url"])
        elif event == "Runtime.exceptionThrown":
            self.errors.append(details["exceptionDetails"].get("exception", {}).get("description", details))
        elif event == "Runtime.consoleAPICalled" and details["type"] in ("error", "assert"):
            self.errors.append(details["args"])
        elif event == "Log.entryAdded" and details["entry"]["level"] == "error":
            self.errors.append(details["entry"]["text"])
        elif event == "Page.javascriptDialogOpening":
            self.errors.append(f"dialog: {details['message']}")
            self.send("Page.handleJavaScriptDialog", accept=False)

    def call(self, method, **parameters):
        """Any method of the DevTools protocol."""
        wanted = self.send(method, **parameters)
        while (message := self.receive()).get("id") != wanted:
            pass
        assert "error" not in message, f"{method}: {message['error']}"
        return message["result"]

    def visit(self, address):
        """Load a Path or a file: URL."""
        self.url = address.resolve().as_uri() if isinstance(address, Path) else address
        self.loaded = False
        self.call("Page.navigate", url=self.url)
        while not self.loaded:
            self.receive()

    def reload(self):
        self.loaded = False
        self.call("Page.reload")
        while not self.loaded:
            self.receive()

    def travel(self, distance):
        """Press Back, for -1, or Forward, among the entries of one document."""
        self.evaluate(f"new Promise(done => (onpopstate = () => done(), history.go({distance})))")
        self.settle()

    def emulate(self, width=1280, height=900, dark=False, scale=1):
        self.call("Emulation.setDeviceMetricsOverride", width=width, height=height, deviceScaleFactor=scale,
                  mobile=False)
        scheme = {"name": "prefers-color-scheme", "value": "dark" if dark else "light"}
        self.call("Emulation.setEmulatedMedia", features=[scheme])

    def evaluate(self, expression):
        """The value of JavaScript `expression`, awaited if it is a promise."""
        result = self.call("Runtime.evaluate", expression=expression, returnByValue=True, awaitPromise=True)
        assert "exceptionDetails" not in result, f"{expression}: {result['result'].get('description')} {self.errors}"
        return result["result"].get("value")

    def wait(self, condition):
        """Until the JavaScript `condition` holds."""
        ask = f"const ask = () => ({condition}) ? done() : setTimeout(ask, 20)"
        self.evaluate(f"new Promise(done => {{ {ask}; ask() }})")

    def settle(self):
        """Until what was asked for has been drawn."""
        self.evaluate("new Promise(done => requestAnimationFrame(() => requestAnimationFrame(() => done())))")

    def on(self, selector, expression):
        """The value of `expression`, in which `it` is the first element that matches."""
        return self.evaluate(f"(it => {expression})(document.querySelector({json.dumps(selector)}))")

    def text(self, selector="body"):
        return self.on(selector, "it.innerText")

    def point(self, selector, x=0.5, y=0.5):
        """Scroll to the element, and give the place at those fractions of its width and height."""
        box = self.on(selector, "(it.scrollIntoView({block: 'center'}), it.getBoundingClientRect().toJSON())")
        return {"x": box["left"] + x * box["width"], "y": box["top"] + y * box["height"]}

    def mouse(self, kind, place, **parameters):
        self.call("Input.dispatchMouseEvent", type=kind, **place, **parameters)
        self.settle()

    def hover(self, selector, x=0.5, y=0.5):
        self.mouse("mouseMoved", self.point(selector, x, y))

    def drag(self, selector, start, end, y=0.5, modifiers=0):
        first, last = self.point(selector, start, y), self.point(selector, end, y)
        for kind, place in ("mousePressed", first), ("mouseMoved", last), ("mouseReleased", last):
            self.mouse(kind, place, button="left", buttons=1, clickCount=1, modifiers=modifiers)

    def click(self, selector, x=0.5, y=0.5):
        self.drag(selector, x, x, y)

    def double_click(self, selector, x=0.5, y=0.5):
        place = self.point(selector, x, y)
        for count in 1, 2:
            for kind in "mousePressed", "mouseReleased":
                self.mouse(kind, place, button="left", clickCount=count)

    def wheel(self, selector, distance, x=0.5, y=0.5, modifiers=0):
        self.mouse("mouseWheel", self.point(selector, x, y), deltaX=0, deltaY=distance, modifiers=modifiers)

    def press(self, *keys, modifiers=0):
        """Each key is a character, or a name in KEY_CODES."""
        for key in keys:
            text = "\r" if key == "Enter" else "" if key in KEY_CODES else key
            common = {"key": key, "windowsVirtualKeyCode": KEY_CODES.get(key, 0), "modifiers": modifiers}
            self.call("Input.dispatchKeyEvent", type="keyDown", text=text, **common)
            self.call("Input.dispatchKeyEvent", type="keyUp", **common)
        self.settle()

    def choose_file(self, selector, path):
        """Give `path` to an <input type=file>."""
        found = self.call("Runtime.evaluate", expression=f"document.querySelector({json.dumps(selector)})")
        self.call("DOM.setFileInputFiles", files=[str(path)], objectId=found["result"]["objectId"])

    def screenshot(self, path, whole=False):
        """Save what the window shows, or the whole page, as a PNG."""
        self.settle()
        picture = self.call("Page.captureScreenshot", captureBeyondViewport=whole)
        Path(path).write_bytes(base64.b64decode(picture["data"]))


@contextmanager
def open_page(address=None, **appearance):
    """A fresh browser's Page, at `address` if one is given. `appearance` goes to Page.emulate()."""
    chromium = executable("chromium")
    (its_input, commands), (replies, its_output) = os.pipe(), os.pipe()

    def place_pipes():
        # Chromium wants them as 3 and 4, which either may be at present.
        for place, moved in enumerate([fcntl.fcntl(end, fcntl.F_DUPFD, 5) for end in (its_input, its_output)], 3):
            os.dup2(moved, place)

    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as home, open(commands, "wb") as writer:
        process = subprocess.Popen(
            [chromium, *FLAGS, f"--user-data-dir={home}"],
            env={"PATH": os.environ["PATH"], "HOME": home, "TMPDIR": home},
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
            close_fds=False,
            preexec_fn=place_pipes,
            start_new_session=True,
        )
        os.close(its_input)
        os.close(its_output)
        try:
            page = Page(writer, replies)
            page.emulate(**appearance)
            if address:
                page.visit(address)
            yield page
        finally:
            os.killpg(process.pid, signal.SIGKILL)
            process.wait()
            os.close(replies)
