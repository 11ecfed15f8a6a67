"""Each trial's zero of time: when its stimulus appeared."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

import numpy as np

from surprisecli.errors import InputError, listing
from surprisecli.eyetracking.options import GazeOptions
from surprisecli.eyetracking.recording import Axis, Message, Note, Recording, Trial
from surprisecli.io.kinds import IMAGE_SUFFIXES, VIDEO_SUFFIXES

_SUFFIXES = "|".join(sorted(suffix[1:] for suffix in VIDEO_SUFFIXES | IMAGE_SUFFIXES | {".xvd"}))
MEDIA_FILE = re.compile(rf"(?<![^\s/\\=:,\"'])[^\s/\\=:,\"']+\.(?:{_SUFFIXES})(?![^\W_])", re.I)

_CLIP = r"(?:video|movie|clip|film)"
_STILL = r"(?:stim|stimulus|image|picture|display|scene)"
_BEGINS = r"(?:on|onset|start|starts|started|begin)"
_ENDS = r"(?:off|offset|end|ends|ended|stop)"


def _saying(thing: str, verb: str) -> str:
    return rf"(?:{thing}[\W_]*(?:stimulus|\d+[\W_]*)?{verb}|{verb}[\W_]*{thing})(?![a-z])"


ONSETS = [
    re.compile(pattern, re.I)
    for pattern in (
        r"^!V VFRAME\s",
        "^" + _saying(_CLIP, _BEGINS),
        r"^SYNCTIME\b|^" + _saying(_STILL, _BEGINS),
        rf"^(?!!V|TRIAL)\S+\.(?:{_SUFFIXES})$",
    )
]
"""Messages that mark an onset by convention, the surest first."""
_END = re.compile(r"^blank_screen|^" + _saying(f"(?:{_CLIP}|{_STILL})", _ENDS), re.I)
_NAMED_ONSET = re.compile(r"(?:Image|Video|Movie)(?:Stimulus)?Start (.+)")
_NEAR = 0.25
"""How many seconds a start message may be from the first sample that names its stimulus."""


def own_messages(trials: Iterable[Trial]) -> list[str]:
    """The messages that could mark an onset: not those that describe the trial."""
    texts = (message.text for trial in trials for message in trial.messages)
    return [text for text in texts if not re.match(r"!V |.*TRIALID|TRIAL[ _](OK|RESULT|VAR)", text)]


def _words(text: str) -> re.Pattern[str]:
    """Finds `text` as whole words, so that `Trigger-1` is not found in `Trigger-10`."""
    return re.compile(rf"(?<![^\W_]){re.escape(text.strip())}(?![^\W_])", re.I)


def _starts(trial: Trial, options: GazeOptions) -> list[Message]:
    """The messages at which a stimulus appeared."""
    if options.start_message:
        wanted = _words(options.start_message)
        return [message for message in trial.messages if wanted.search(message.text)]
    if options.start_at_first_sample or not trial.messages:
        return []
    for pattern in ONSETS:
        found = [message for message in trial.messages if pattern.match(message.text)]
        if trial.clock == "cut":
            found = [message for message in found if abs(message.time - trial.first_time) < _NEAR]
        if found:
            return found[:1] if trial.clock == "cut" else found
    return []


def _parts(trial: Trial, starts: Sequence[Message]) -> Iterator[Trial]:
    """Cut a trial before each start but the first."""
    if len(starts) == 1:
        yield trial
        return
    cuts = [-np.inf, *(start.time for start in starts[1:]), np.inf]
    times = np.array([message.time for message in trial.messages])
    describes = np.array([bool(re.search(r"^!V |\.\w{2,4}\b", m.text)) for m in trial.messages])
    owners = np.searchsorted(cuts, times, side="right") - 1
    if (describes & (times < starts[0].time)).any():  # Stimuli are named before they appear.
        owners[describes] = np.searchsorted([start.time for start in starts], times[describes])
    messages: list[list[Message]] = [[] for _ in starts]
    for owner, message in zip(owners, trial.messages, strict=True):
        messages[min(owner, len(starts) - 1)].append(message)
    for number, own in enumerate(messages):
        part = trial.between(cuts[number], cuts[number + 1])
        yield replace(part, name=trial.name and f"{trial.name}.{number + 1}", messages=tuple(own))


def _from_zero(trial: Trial, start: Message | None, options: GazeOptions) -> Trial:
    """Count a trial's time from its start, and note what its messages say of the stimulus."""
    first_sample = options.start_at_first_sample
    own_zero = trial.clock == "stimulus" and not first_sample
    zero = start.time if start else 0.0 if own_zero else trial.first_time
    if options.end_message or start:
        ends = _words(options.end_message) if options.end_message else _END
        times = (time for time, text in trial.messages if time > zero and ends.search(text))
        trial = replace(trial, end=min(times, default=np.inf))
    if trial.messages and not trial.stimuli:
        named = _NAMED_ONSET.match(start.text) if start else None
        names = named.groups() if named else MEDIA_FILE.findall(start.text if start else "")
        names = names or [name for _, text in trial.messages for name in MEDIA_FILE.findall(text)]
        trial = replace(trial, stimuli=tuple(dict.fromkeys(names)))
    if not own_zero and (start or first_sample or trial.clock == "cut"):
        trial = replace(trial, clock="stimulus")
    return trial.mapped(time=Axis(1, -zero - (options.time_offset or 0)))


def set_clocks(recording: Recording, options: GazeOptions) -> None:
    """Cut the recording's trials at their start messages and count time from there."""
    trials, used = [], []
    for trial in recording.trials:
        starts = _starts(trial, options)
        if starts:
            parts = zip(_parts(trial, starts), starts, strict=True)
            trials += [_from_zero(part, start, options) for part, start in parts]
            used += [start.text for start in starts]
        elif options.start_message:
            recording.dropped["trials_without_start"] += 1
        else:
            trials.append(_from_zero(trial, None, options))
    for option, text in ("start", options.start_message), ("end", options.end_message):
        texts = (message.text for trial in recording.trials for message in trial.messages)
        if text and not any(map(_words(text).search, texts)):
            raise InputError(
                f"{recording.name}: has no message {text!r}; give --{option}-message one of its "
                f"own ({listing(own_messages(recording.trials)) or 'it has none'})"
            )
    if used:
        recording.notes.append(Note(f"time counts from the message {listing(used, 1)}"))
    recording.trials = _named_apart(trials)


def _named_apart(trials: list[Trial]) -> list[Trial]:
    """Number each observer's trials that have no name, and the repeats of a name."""
    seen: Counter[tuple[str, str]] = Counter()
    for place, trial in enumerate(trials):
        seen[trial.observer, trial.name] += 1
        if (count := seen[trial.observer, trial.name]) > 1 or not trial.name:
            name = f"{trial.name} ({count})" if trial.name else str(count)
            trials[place] = replace(trial, name=name)
    return trials
