"""Opening a file, a pipe or a numbered sequence of images, and finding the video in it."""

import re
from fractions import Fraction
from pathlib import Path

import av
from av.container import InputContainer
from av.stream import Disposition
from av.video.stream import VideoStream

from surprisecli.errors import CallError, InputError
from surprisecli.io.kinds import IMAGE_SUFFIXES, STREAM

MAX_PIXELS = 8192 * 8192

_NUMBERED = re.compile(r"(.*)%(\d*)d(.*)", re.DOTALL)
_TEXT_CODECS = {"ansi", "bintext", "xbin", "idf"}  # FFmpeg can play text as a terminal shows it.


def open_container(path: Path, name: str, fps: Fraction | None = None) -> InputContainer:
    """Open local data only: a playlist that points at a URL is never followed."""
    source, kind = f"file:{path.absolute()}", None
    options = {"protocol_whitelist": "file", "max_pixels": str(MAX_PIXELS)}
    if name == STREAM:  # Look at as little as possible, so the first frame is not held back.
        source = "pipe:0"
        options |= {"protocol_whitelist": "pipe", "analyzeduration": "1", "fpsprobesize": "0"}
    elif not path.exists() and (numbered := _NUMBERED.fullmatch(path.name)):
        if fps is None:
            raise CallError(f"{name}: a sequence of images has no frame rate; give it with --fps")
        folder = str(path.absolute().parent).replace("%", "%%")
        source, kind = f"file:{folder}/{path.name}", "image2"
        options["start_number"] = str(_first_number(path.parent, numbered, name))
    elif not path.exists():
        raise InputError(f"{name}: no such file; check the path")
    elif path.suffix.lower() in IMAGE_SUFFIXES:
        raise InputError(f"{name}: is a still image; use `surprise image`")
    elif path.is_file() and not path.stat().st_size:
        raise InputError(f"{name}: is empty; copy or export the clip again")
    try:
        return av.open(source, format=kind, options=options)
    except av.FFmpegError as error:
        raise InputError(
            f"{name}: cannot be read as video ({error.strerror}); "
            "check that it is a clip, and that it was copied whole"
        ) from error


def _first_number(folder: Path, pattern: re.Match[str], name: str) -> int:
    """Where a sequence starts. FFmpeg would take a missing image for its end."""
    head, digits, tail = pattern.groups()
    member = re.compile(rf"{re.escape(head)}(\d+){re.escape(tail)}")
    found = (member.fullmatch(path.name) for path in folder.iterdir())
    numbers = {int(m[1]) for m in found if m and m[1] == str(int(m[1])).zfill(int(digits or 0))}
    if not numbers:
        raise InputError(f"{name}: no image has such a name; %04d stands for 0001, 0002, ...")
    gap = next(n for n in range(min(numbers), max(numbers) + 2) if n not in numbers)
    if gap < max(numbers):
        raise InputError(f"{name}: image {gap} is missing; restore it, or renumber the images")
    return min(numbers)


def main_video(container: InputContainer, name: str) -> VideoStream:
    """The stream that a player would show, which is never cover art."""
    streams = [
        stream
        for stream in container.streams.video
        if Disposition.attached_pic not in stream.disposition
    ]
    if not streams:
        raise InputError(f"{name}: holds no video; give a clip")
    stream = max(streams, key=lambda stream: Disposition.default in stream.disposition)
    codec = stream.codec_context
    if codec is None:
        raise InputError(f"{name}: its header is cut or its codec unknown; export the clip again")
    if codec.name in _TEXT_CODECS:
        raise InputError(f"{name}: is text, not video; give a clip, or pipe a list of paths to -")
    if codec.width * codec.height > MAX_PIXELS:
        raise InputError(
            f"{name}: its frames of {codec.width}x{codec.height} are over the limit of "
            f"{MAX_PIXELS:,} pixels; scale the clip down"
        )
    codec.options = {"max_pixels": str(MAX_PIXELS)}
    return stream
