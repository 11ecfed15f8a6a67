"""Which trials show a stimulus."""

import re
from collections import Counter
from collections.abc import Sequence

from surprisecli.errors import InputError, listing
from surprisecli.eyetracking.recording import Note, Recording, Trial
from surprisecli.eyetracking.trials.onsets import MEDIA_FILE

_VARIABLE = re.compile(r"(?:!V TRIAL_VAR \S+|.*TRIALID) (.+)")


def _stem(name: str) -> str:
    """A stimulus's name without folders, extension or case."""
    name = re.split(r"[/\\]", name.strip())[-1].casefold()
    return name.rpartition(".")[0] if MEDIA_FILE.search("x" + name[name.rfind(".") :]) else name


def _shows(trial: Trial, stem: str) -> bool:
    """Whether a trial names this stimulus. A trial's number is no name."""
    if any(_stem(name) == stem for name in trial.stimuli):
        return True
    values = [match[1] for _, text in trial.messages if (match := _VARIABLE.match(text))]
    return not stem.isdecimal() and any(_stem(value) == stem for value in (trial.name, *values))


def _described(trials: Sequence[Trial]) -> str:
    return listing(trial.stimuli[0] if trial.stimuli else trial.name for trial in trials)


def chosen_trials(recording: Recording, names: Sequence[str]) -> list[Trial]:
    """The trials that `--trial` names, by their own name or that of their stimulus."""
    if not names or "all" in names:
        return recording.trials
    chosen: set[int] = set()
    for name in names:
        stem = _stem(name)
        found = {n for n, trial in enumerate(recording.trials) if trial.name == name}
        chosen |= found or {n for n, trial in enumerate(recording.trials) if _shows(trial, stem)}
    if not chosen:
        raise InputError(
            f"{recording.name}: has no trial {listing(names)}; "
            f"give --trial one of {_described(recording.trials)}"
        )
    return [recording.trials[number] for number in sorted(chosen)]


def matching_trials(
    recordings: Sequence[Recording], stimulus: str, names: Sequence[str], notes: list[Note]
) -> list[list[Trial]]:
    """For each recording, its trials that show `stimulus`. Refuses where that is unclear."""
    if names:
        chosen = [chosen_trials(recording, names) for recording in recordings]
        return [[trial for trial in trials if not trial.idle] or trials for trials in chosen]
    stem = _stem(stimulus)
    matches = [[trial for trial in r.trials if _shows(trial, stem)] for r in recordings]
    named_somewhere = any(matches)
    for recording, found in zip(recordings, matches, strict=True):
        trials = [trial for trial in recording.trials if not trial.idle] or recording.trials
        shown = {trial.stimuli for trial in trials if trial.stimuli}
        if found:
            if len(found) < len(trials):
                text = f"{len(found)} of the {len(trials)} trials in {recording.name}"
                notes.append(Note(f"{text} show {stimulus}"))
            continue
        if shown and named_somewhere:
            notes.append(Note(f"{recording.name} has no trial that shows {stimulus}", True))
            continue
        if len(shown) > 1 or max(Counter(trial.observer for trial in trials).values()) > 1:
            raise InputError(
                f"{recording.name}: holds several trials and none names {stimulus}; choose with "
                f"--trial from {_described(trials)}, or pass --trial all"
            )
        if shown:
            text = f"{recording.name} names its stimulus {_described(trials)}, not {stimulus}"
            notes.append(Note(f"{text}; they are taken to be the same", True))
        found += trials
    return matches
