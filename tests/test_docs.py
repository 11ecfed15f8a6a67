"""Every `sh` and `python` block of the manual runs, in order, and every link leads somewhere."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tests.clips import FFMPEG, SAMPLES

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
BLOCK = re.compile(r"^```(sh|python)\n(.*?)^```", re.MULTILINE | re.DOTALL)
RELEASED = (ROOT / "tests/released/examples-0.1.0.md").read_text()


def examples():
    """Each page's blocks, and those of its released version where they differ."""
    now = {page.name: BLOCK.findall(page.read_text()) for page in PAGES}
    yield from (pytest.param(blocks, id=name) for name, blocks in now.items() if blocks)
    for section in RELEASED.split("\n## ")[1:]:
        name, blocks = section.split()[0], BLOCK.findall(section)
        if blocks != now.get(name):
            yield pytest.param(blocks, id=f"0.1.0-{name}")


@pytest.mark.parametrize("blocks", list(examples()))
def test_examples_run(blocks, tmp_path):
    work, tools = tmp_path / "work", tmp_path / "bin"
    shutil.copytree(SAMPLES, work / "sample_media")
    tools.mkdir()
    (tools / "ffmpeg").symlink_to(FFMPEG)
    path = os.pathsep.join([str(Path(sys.executable).parent), str(tools), os.environ["PATH"]])
    if any("jq " in code for _, code in blocks) and not shutil.which("jq"):
        pytest.skip("needs jq")
    for language, command in (("sh", ["bash", "-eo", "pipefail"]), ("python", [sys.executable])):
        script = "\n".join(code for kind, code in blocks if kind == language)
        result = subprocess.run(
            [*command, "-c", script],
            cwd=work,
            env=os.environ | {"PATH": path},
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
        )
        assert result.returncode == 0, result.stderr


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for target, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text()):
        linked = page.parent / target if target else page
        assert linked.exists()
        if anchor:
            headings = re.findall(r"^#+ (.*)", linked.read_text().lower(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", text).replace(" ", "-") for text in headings]
