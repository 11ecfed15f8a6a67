"""The HTML report in Chromium, driven through its debugging pipe."""

import itertools
import json
import os
import shutil
import subprocess
from pathlib import Path

import pandas as pd
import pytest

from tests.metrics.generated import GAZE_HEADER, following, scored

CHROMIUM = next(filter(None, map(shutil.which, ["chromium", "chromium-browser", "chrome"])), None)
FLAGS = (
    "--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking "
    "--disable-component-update --disable-sync --remote-debugging-pipe"
)

pytestmark = pytest.mark.skipif(not CHROMIUM or os.name != "posix", reason="needs Chromium")


class Tab:
    """One page of a browser that reads and writes NUL-separated JSON."""

    def __init__(self, process):
        self.events, self._process, self._ids, self._session = [], process, itertools.count(1), {}
        target = self.call("Target.createTarget", url="about:blank")
        self._session = self.call("Target.attachToTarget", **target, flatten=True)

    def _wait(self, wanted):
        while True:
            text = bytearray()
            while (byte := self._process.stdout.read(1)) != b"\0":
                assert byte, "the browser has gone"
                text += byte
            self.events.append(message := json.loads(text))
            if wanted(message):
                return message

    def call(self, method, **params):
        request = {"id": next(self._ids), "method": method, "params": params, **self._session}
        self._process.stdin.write(json.dumps(request).encode() + b"\0")
        self._process.stdin.flush()
        return self._wait(lambda message: message.get("id") == request["id"])["result"]

    def open(self, path):
        for domain in "Page", "Network", "Log":
            self.call(f"{domain}.enable")
        self.call("Page.navigate", url=path.absolute().as_uri())
        while not self.ask("location.protocol == 'file:' && document.readyState == 'complete'"):
            pass

    def ask(self, expression):
        answer = self.call("Runtime.evaluate", expression=expression, returnByValue=True)
        return answer["result"].get("value")

    def each(self, selector, expression):
        return self.ask(f"[...document.querySelectorAll('{selector}')].map(e => {expression})")


@pytest.fixture
def tab(tmp_path):
    flags = [*FLAGS.split(), f"--user-data-dir={tmp_path / 'profile'}"]
    flags += ["--no-sandbox"] if os.geteuid() == 0 else []
    on_3_and_4 = ["sh", "-c", 'exec "$@" 3<&0 4>&1 </dev/null >/dev/null 2>&1', "sh", CHROMIUM]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([*on_3_and_4, *flags], **pipes) as process:
        try:
            yield Tab(process)
        finally:
            process.terminate()


def test_the_report_shows_the_result_and_loads_nothing(surprise, study, tab):
    names = ["<script>document.title=1</script>", "<img src=x.png>", "a&amp;b", "Zoë"]
    pd.DataFrame(following(observers=names), columns=GAZE_HEADER).to_csv("g.csv", index=False)
    clip = (study / "a.mp4").rename('<b>"$x_{$.mp4')
    maps = "--maps", f"<i>$\\x$={clip}"
    result = scored(surprise, clip, "g.csv", "--model", "surprise", *maps, "-o", "report.html")
    tab.open(Path("report.html"))

    assert tab.each("#models td:first-child", "e.innerText") == ["<i>$\\x$", "surprise", "center"]
    shown = [float(text.split()[0]) for text in tab.each("#models td:last-child", "e.innerText")]
    assert shown == pytest.approx([m["nss"]["value"] for m in result["models"].values()], abs=6e-4)
    assert tab.each("img", "e.naturalWidth > 100") == [True] * 3
    assert tab.each("figcaption", "e.innerText") == [clip.name]
    assert tab.each("script, b", "1") == []

    assert tab.each("#observers", "e.checkVisibility()") == [False]
    tab.each("summary", "e.click()")
    assert tab.each("#observers td:first-child", "e.innerText")[::3] == names
    phone = {"width": 380, "height": 700, "deviceScaleFactor": 1, "mobile": True}
    tab.call("Emulation.setDeviceMetricsOverride", **phone)
    assert tab.ask("document.documentElement.scrollWidth") <= 380

    requests = [e for e in tab.events if e.get("method") == "Network.requestWillBeSent"]
    addresses = [request["params"]["request"]["url"] for request in requests]
    assert [a for a in addresses if not a.startswith("data:")] == [
        Path("report.html").absolute().as_uri()
    ]
    assert not [event for event in tab.events if event.get("method") == "Log.entryAdded"]
