"""Install the project as users do, outside the checkout, and run every command.

Usage: python scripts/check_install.py [WAY...]

The ways are pip-wheel, pip-sdist, pip-git, uv-wheel, uv-git, oldest and read-only; the default is
all of them. The git ways install the last commit. All but "oldest" take the newest dependencies.
"""

import os
import shlex
import shutil
import subprocess
import sys
import tempfile
import tomllib
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
UV = [sys.executable, "-m", "uv", "--quiet"]
WAYS = ["pip-wheel", "pip-sdist", "pip-git", "uv-wheel", "uv-git", "oldest", "read-only"]
CALLS = """
video ball.mp4 --end 1 --view channels -o v.mp4 -o v.npz -o v.png -o v.csv
video ball.mp4 --end 1 --model gaze -o g.mkv
image shapes.png shapes_jpeg.jpg --view overlay -o i/{stem}.png -o i.csv
evaluate ball.mp4 ball.csv -o e.json -o e.html
saccades ball.csv -o s.csv
regions shapes.png -o r.png -o r.txt
ssim-weight shapes.png shapes_jpeg.jpg -o w.csv -o w.png
prune ball.mp4 -o p.mp4 -o p.png
"""


def run(*command, **options):
    subprocess.run(list(map(str, command)), check=True, **options)


def install(way, environment, built):
    python = environment / "bin" / "python"
    source = next(built.glob("*.tar.gz" if way.endswith("sdist") else "*.whl"))
    sources = [f"git+{ROOT.as_uri()}" if way.endswith("git") else source]
    if way == "oldest":
        project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
        sources += ["--resolution", "lowest-direct", "--only-binary", ":all:"]
        sources += project["dependencies"] + project["optional-dependencies"]["cluster"]
    run(sys.executable, "-m", "venv", environment)
    if way.startswith("pip"):
        run(python, "-m", "pip", "install", "--quiet", "--disable-pip-version-check", *sources)
    else:
        run(*UV, "pip", "install", "--python", python, "--link-mode", "copy", *sources)


def check(way, built, scratch):
    environment, home, work = scratch / "environment", scratch / "home", scratch / "work"
    install(way, environment, built)
    home.mkdir()
    shutil.copytree(ROOT / "sample_media", work)
    command = [environment / "bin" / "surprise"]
    if way == "read-only":
        run("chmod", "-R", "a-w", environment, home)
        if os.geteuid() == 0:  # Root keeps its name but gives up the right to write anywhere.
            command = ["setpriv", "--bounding-set", "-dac_override", *command]
    variables = {"HOME": str(home), "PATH": os.defpath}
    try:
        for call in map(shlex.split, CALLS.strip().splitlines()):
            run(*command, *call, "--quiet", cwd=work, env=variables)
        if way == "read-only" and (any(home.iterdir()) or any(environment.rglob("*.nbi"))):
            sys.exit("read-only: the folders could be written after all")
    finally:
        run("chmod", "-R", "u+w", scratch)
    print(f"{way}: every command ran")


def main(ways):
    with tempfile.TemporaryDirectory() as built:
        run(*UV, "build", "--out-dir", built, ROOT)
        for way in ways:
            with tempfile.TemporaryDirectory() as scratch:
                check(way, Path(built), Path(scratch))


if __name__ == "__main__":
    if not set(sys.argv[1:]) <= set(WAYS):
        sys.exit(__doc__)
    main(sys.argv[1:] or WAYS)
