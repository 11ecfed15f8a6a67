"""Which gaze files and which maps belong to each stimulus."""

import logging
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from surprisecli.errors import CallError, InputError
from surprisecli.eyetracking.options import GAZE_SUFFIXES
from surprisecli.io.inputs import Input, fill_template, find_inputs, is_template
from surprisecli.io.kinds import IMAGE_SUFFIXES, STREAM, VIDEO_SUFFIXES

STIMULUS_SUFFIXES = VIDEO_SUFFIXES | IMAGE_SUFFIXES
MAP_SUFFIXES = (".npz", ".npy", ".mkv", *sorted(STIMULUS_SUFFIXES - {".mkv"}))
"""Where a stimulus has maps in several formats, the first of these is the most exact."""

_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class StimulusFile:
    """A stimulus, with the gaze files that are its own."""

    path: Path
    name: str
    """In the results: its path within the folder."""
    gaze: tuple[Path, ...] = ()
    fault: str | None = None
    """Why it cannot be scored."""

    @property
    def is_still(self) -> bool:
        """Whether it is an image, as opposed to a clip or a numbered sequence."""
        numbered = "%" in self.path.name and not self.path.exists()
        return self.path.suffix.lower() in IMAGE_SUFFIXES and not numbered


def stem_of(path: Path) -> str:
    """What a stimulus and its gaze file have in common."""
    return Path(path.name.casefold().removesuffix(".gz")).stem


def _some(names: Sequence[object]) -> str:
    return ", ".join(map(str, names[:3])) + (f" and {len(names) - 3} more" if names[3:] else "")


def _pair_folder(folder: Path, files: Collection[Path]) -> list[StimulusFile]:
    """The stimuli among a folder's files. `clip.csv`, or all in `clip/`, belong to `clip.mp4`."""
    stimuli, beside, inside = defaultdict(list), defaultdict(list), defaultdict(list)
    for path in files:
        if path.suffix.lower() in GAZE_SUFFIXES:
            beside[path.parent, stem_of(path)].append(path)
            inside[path.parent.parent, path.parent.name.casefold()].append(path)
        else:
            stimuli[path.parent, stem_of(path)].append(path)
    items = [
        _item(folder, path, beside[key], inside[key], paths)
        for key, paths in stimuli.items()
        for path in paths
    ]
    paired = _one_kind([item for item in items if item.gaze])
    if not paired:
        raise InputError(
            f"{folder}: holds no stimulus with a gaze file of the same name, as in clip.mp4 and "
            "clip.csv; or give the gaze files as further arguments"
        )
    still = paired[0].is_still
    if alone := [item.name for item in items if not item.gaze and item.is_still == still]:
        _log.warning("left out for want of a gaze file: %s", _some(alone))
    used = {path for item in items for path in item.gaze}
    tables = (path for paths in beside.values() for path in paths if path.suffix.lower() != ".txt")
    if unused := [path for path in tables if path not in used]:
        _log.warning("left out, as gaze for no stimulus: %s", _some(unused))
    return paired


def _item(
    folder: Path, path: Path, beside: list[Path], inside: list[Path], namesakes: list[Path]
) -> StimulusFile:
    name = path.relative_to(folder).as_posix()
    gaze = [file for file in beside if file.suffix.lower() == ".csv"] or beside
    still = path.suffix.lower() in IMAGE_SUFFIXES
    rivals = [other for other in namesakes if (other.suffix.lower() in IMAGE_SUFFIXES) == still]
    unclear = gaze if gaze[1:] else rivals if rivals[1:] else None
    fault = unclear and f"{path}: {_some([p.name for p in unclear])} share a name; move all but one"
    return StimulusFile(path, name, tuple(gaze or inside), fault or None)


def _list_folder(folder: Path, stimuli: Iterable[Path]) -> list[StimulusFile]:
    """A folder's stimuli, for gaze files that tell them apart by name alone."""
    items = _one_kind([StimulusFile(path, path.relative_to(folder).as_posix()) for path in stimuli])
    counts = Counter(stem_of(item.path) for item in items)
    fault = "{}: several stimuli share a name, so gaze cannot tell them apart; rename them"
    return [
        replace(item, fault=fault.format(item.path)) if counts[stem_of(item.path)] > 1 else item
        for item in items
    ]


def _one_kind(items: list[StimulusFile]) -> list[StimulusFile]:
    """The clips, if there are any: one mean over clips and stills would mean nothing."""
    clips = [item for item in items if not item.is_still]
    if clips and (stills := [item.name for item in items if item.is_still]):
        _log.warning("left out, as stills among clips: %s", _some(stills))
    return clips or items


def name_maps(values: Iterable[str], taken: Collection[str]) -> dict[str, str]:
    """Each `--maps` value by its name, which is "maps", its path, or what comes before `=`."""
    values, named = list(values), dict[str, str]()
    for value in values:
        name, equals, path = value.partition("=")
        if not (name and equals) or Path(value).exists() or "/" in name:
            name, path = value if values[1:] else "maps", value
        if name in named or name in taken:
            raise CallError(f"--maps {value}: the name {name} is taken; write another as NAME=PATH")
        if "{" not in path and not Path(path).exists():
            raise InputError(f"{path}: no such file or folder; check the path after --maps")
        named[name] = path
    return named


def find_maps(place: Path, item: StimulusFile, *, alone: bool) -> Path:
    """A stimulus's maps: the file itself, or what a folder has under the stimulus's name."""
    if not place.is_dir():
        return place
    for base in dict.fromkeys([(place / item.name).with_suffix(""), place / item.path.stem]):
        files = [Path(f"{base}{s}") for suffix in MAP_SUFFIXES for s in (suffix, suffix.upper())]
        for path in (*files, base):
            if path.exists() and not path.samefile(item.path):
                return path
    if (alone or place.name == item.path.stem) and not item.is_still:
        return place  # An image for each frame.
    raise InputError(f"{place}: has no maps named {item.path.stem}; name them after the stimulus")


def find_stimuli(stimulus: str, gaze: Sequence[str]) -> tuple[list[StimulusFile], list[Path]]:
    """The stimuli, and the gaze files that belong to none of them in particular."""

    def files(names: Sequence[str], suffixes: Collection[str]) -> list[Path]:
        paths = (Path(found.name) for found in find_inputs(names, suffixes))
        return list({p.resolve(): p for p in paths}.values())

    if stimulus in ("-", STREAM):
        raise CallError(f"{stimulus}: a stimulus is read twice; give a file or a folder")
    top, given = Path(stimulus), files(gaze, GAZE_SUFFIXES)
    if stray := [path for path in given if path.suffix.lower() in STIMULUS_SUFFIXES]:
        raise CallError(
            f"{stray[0]}: is a stimulus, where gaze is expected; give the stimulus first, "
            "or the folder of several"
        )
    if top.is_dir() and not given:
        return _pair_folder(top, files([stimulus], STIMULUS_SUFFIXES | GAZE_SUFFIXES)), []
    if top.is_dir():
        return _list_folder(top, files([stimulus], STIMULUS_SUFFIXES)), given
    if not given:
        if not top.exists():
            raise InputError(f"{stimulus}: no such file or folder; check the path")
        given = [p for p in top.parent.glob("*.[cC][sS][vV]") if stem_of(p) == stem_of(top) != ""]
        if len(given) != 1 or given[0].samefile(top):
            raise CallError(f"{stimulus}: give a stimulus and then its gaze files, or a folder")
    return [StimulusFile(top, top.name, tuple(given))], []


def path_for(template: str, item: StimulusFile) -> Path:
    """A path with the stimulus's `{stem}` and `{dir}` put in."""
    return fill_template(template, Input(item.name, str(Path(item.name).parent)))


def check_fit(
    items: Sequence[StimulusFile],
    maps: Collection[str],
    pictures: Sequence[str],
    results: Sequence[str],
) -> None:
    """Refuse outputs and maps that do not fit the kind or the number of the stimuli."""
    for name in pictures:
        if items[0].is_still and Path(name).suffix.lower() == ".mp4":
            raise CallError(f"{name}: a still makes no video; write a .jpg")
    if len(items) == 1:
        return
    one_map = (
        n for n in maps if Path(n).is_file() and Path(n).suffix.lower() not in IMAGE_SUFFIXES
    )
    for name in (*pictures, *one_map):
        if not is_template(name):
            raise CallError(
                f"{name}: one file cannot serve {len(items)} stimuli; name one for each, "
                f"as in 'out/{{stem}}{Path(name).suffix}'"
            )
    for name in filter(is_template, results):
        raise CallError(f"{name}: this file holds all the stimuli; name it without braces")
