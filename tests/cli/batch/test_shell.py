"""The command as a real process: signals, pipes, terminals and a full disk."""

import os
import pty
import resource
import select
import signal
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import psutil
import pytest

from surprisecli.cli import cli
from tests.clips import SAMPLES, SURPRISE, pattern

CLIP = str(SAMPLES / "ball.mp4")
PIPES = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
COMMANDS = cli.list_commands(None)


@pytest.fixture(autouse=True)
def _buffered(monkeypatch):
    monkeypatch.delenv("PYTHONUNBUFFERED", raising=False)


def wait_for(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.005)


def gone(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def copies(count):
    Path("in").mkdir()
    for i in range(count):
        Path(f"in/{i}.mp4").symlink_to(CLIP)


def test_help_imports_no_heavy_library():
    code = (
        "import sys; from surprisecli.cli import cli; cli(['--help'], standalone_mode=False);"
        "print(*sys.modules, file=sys.stderr)"
    )
    loaded = subprocess.run([sys.executable, "-c", code], text=True, check=True, **PIPES).stderr
    assert "surprisecli.cli.prune" in loaded
    assert not {"numba", "cv2", "scipy", "matplotlib", "numpy", "av", "polars"} & set(
        loaded.split()
    )


@pytest.mark.parametrize("command", COMMANDS)
def test_every_help_has_examples(surprise, command):
    assert f"surprise {command} " in surprise(command, "--help").stdout.split("Example")[1]


@pytest.mark.parametrize("shell", ["bash", "zsh", "fish"])
def test_completion(shell):
    words = {
        "COMP_WORDS": "surprise video --view ov",
        "COMP_CWORD": "ov" if shell == "fish" else "3",
    }
    environment = os.environ | words | {"_SURPRISE_COMPLETE": f"{shell}_complete"}
    assert "overlay" in subprocess.run(SURPRISE, env=environment, text=True, **PIPES).stdout


@pytest.mark.parametrize(
    ("number", "status", "inputs"),
    [(signal.SIGINT, 130, "in/0.mp4"), (signal.SIGINT, 130, "in"), (signal.SIGTERM, 143, "in")],
)
def test_an_interruption_leaves_no_partial_file_and_no_worker(number, status, inputs):
    copies(2)
    Path("out").mkdir()
    Path("out/0.csv").write_text("older")
    outputs = ["-o", "out/{stem}.csv", "-o", "out/{stem}.mp4", "--overwrite", "--size", "1280x960"]
    process = subprocess.Popen(
        [*SURPRISE, "video", "-q", inputs, *outputs], process_group=0, **PIPES
    )
    wait_for(lambda: list(Path("out").glob(".partial*.mp4")))
    workers = psutil.Process(process.pid).children()
    os.killpg(process.pid, number) if number == signal.SIGINT else process.send_signal(number)
    assert process.communicate() == (b"", b"")
    assert process.returncode == status
    assert {path.name: path.read_text() for path in Path("out").iterdir()} == {"0.csv": "older"}
    wait_for(lambda: all(map(gone, workers)), seconds=1)  # Their pipes close as they exit.


def test_a_killed_batch_resumes_to_the_same_results():
    copies(5)

    def command(folder, *options):
        outputs = [f"--output={folder}/{name}" for name in ("{stem}.npz", "{stem}.csv", "all.csv")]
        return [*SURPRISE, "video", "in", "--end", "3", *outputs, *options]

    subprocess.run(command("calm", "--jobs", "1"), check=True)
    process = subprocess.Popen(command("killed", "--jobs", "2"))
    wait_for(Path("killed/1.npz").exists)
    workers = psutil.Process(process.pid).children()
    process.kill()
    process.wait()
    wait_for(lambda: all(map(gone, workers)))
    assert list(Path("killed").glob(".partial*"))
    subprocess.run(command("killed", "--skip-existing"), check=True)
    calm, killed = ({p.name: p.read_bytes() for p in Path(f).iterdir()} for f in ("calm", "killed"))
    assert calm == killed


@pytest.mark.parametrize("name", ["a.npz", "a.mp4", "a.mkv", "a.csv", "a.png"])
def test_a_full_disk_keeps_the_older_file(name):
    def limit():  # Writes past this size fail as on a full disk.
        resource.setrlimit(resource.RLIMIT_FSIZE, (4096, 4096))

    command = [*SURPRISE, "video", CLIP, "--end", "2", "-o", name, "--overwrite", "-q"]
    subprocess.run([*command, "-o", "warm.mp4"], check=True)  # Fills the caches.
    Path("warm.mp4").unlink()
    Path(name).write_text("older")
    result = subprocess.run(command, preexec_fn=limit, text=True, **PIPES)
    assert result.returncode == 1
    (line,) = result.stderr.splitlines()
    assert f"{name}: cannot be written" in line
    assert {path.name: path.read_text() for path in Path().iterdir()} == {name: "older"}


@pytest.mark.parametrize("inputs", [[CLIP], [CLIP] * 4])
def test_piped_into_head(inputs):
    with subprocess.Popen([*SURPRISE, "video", "-q", *inputs], **PIPES) as process:
        assert process.stdout.readline().startswith(b"file,frame,")
        process.stdout.close()
        assert process.stderr.read() == b""
    assert process.returncode == 0


def test_a_full_stdout_is_named():
    with Path("/dev/full").open("w") as full:
        command = [*SURPRISE, "video", "-q", CLIP]
        result = subprocess.run(command, stdout=full, stderr=subprocess.PIPE, text=True)
    assert result.returncode == 1
    assert result.stderr.endswith("<stdout>: No space left on device\n")


def test_a_streams_rows_come_as_its_frames_do():
    header, *frames = pattern("a.y4m", frames=5).read_bytes().split(b"FRAME\n")
    command = [*SURPRISE, "video", "-q", "pipe:"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, bufsize=0, **PIPES) as process:
        process.stdin.write(header)
        for number, frame in enumerate(frames):
            process.stdin.write(b"FRAME\n" + frame)
            assert select.select([process.stdout], [], [], 60)[0]
            assert number or process.stdout.readline().startswith(b"file,")
            assert process.stdout.readline().startswith(b"pipe:,%d," % number)
        process.send_signal(signal.SIGINT)  # While it waits for the next frame.
        assert process.wait(20) == 130


@pytest.mark.parametrize("name", ["a.nut", "a.mkv", "a.ts"])
def test_a_stream_gives_the_same_maps_as_its_file(name):
    data = pattern(name, "-c:v", "libx264").read_bytes()
    subprocess.run([*SURPRISE, "video", "pipe:", "-o", "pipe.npz"], input=data, check=True)
    subprocess.run([*SURPRISE, "video", name, "-o", "file.npz"], check=True)
    for key in ("master", "time"):
        np.testing.assert_array_equal(np.load("pipe.npz")[key], np.load("file.npz")[key])


@pytest.mark.parametrize(("answer", "status"), [(b"y\n", 0), (b"\n", 2)])
def test_a_terminal_is_asked_and_shown_progress(answer, status):
    Path("a.csv").write_text("older")
    ours, theirs = pty.openpty()
    os.write(ours, answer)
    subprocess.run(["stty", "cols", "100", "rows", "30"], stdin=theirs, check=True)
    result = subprocess.run([*SURPRISE, "video", CLIP, "-o", "a.csv"], stdin=theirs, stderr=theirs)
    screen = os.read(ours, 1 << 16)
    for end in (ours, theirs):
        os.close(end)
    assert result.returncode == status
    assert b"Overwrite? [y/N]" in screen
    assert (b"frame/s" in screen) == (Path("a.csv").read_text() != "older") == (status == 0)


def test_it_runs_with_nowhere_to_keep_compiled_code():
    """Numba may look only where there is no cache, as with a read-only install and home."""
    environment = os.environ | {"NUMBA_CACHE_LOCATOR_CLASSES": "UserProvidedCacheLocator"}
    environment.pop("NUMBA_CACHE_DIR", None)
    command = [*SURPRISE, "video", CLIP, "--end", "0.1", "--model", "entropy"]
    result = subprocess.run(command, env=environment, text=True, check=True, **PIPES)
    assert len(result.stdout.splitlines()) == 4
    assert result.stderr.count("compiling") == 1
