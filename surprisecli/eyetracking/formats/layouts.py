"""The tables that trackers export, as data: what each column is called, and what it means.

Names are regular expressions, best first, for a column's title in lower case without spaces,
punctuation or unit: `Gaze point X [DACS px]` is `gazepointx`. The first layout that fits is used.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Literal

import numpy as np

from surprisecli.arrays import Floats64
from surprisecli.eyetracking.recording import Flags, Label


def usual_validity(values: Floats64) -> Flags:
    """A flag, or a confidence of 0.6 or more, or Tobii's code from 0 (sure) to 4 (lost)."""
    highest = np.nanmax(values, initial=0)
    return values <= 1 if highest == 4 else values >= (60 if highest > 4 else 0.6)


def _tobii_validity(code: Floats64) -> Flags:
    return code <= 1


@dataclass(frozen=True, kw_only=True)
class Layout:
    """One kind of table."""

    name: str
    columns: Mapping[str, str]
    """For each role, its names, separated by spaces.

    `{}` stands for x and y, `<>` for left and right, and `<1>` for l and r.
    """
    needs: str = "time"
    """The roles that it must have, besides a position."""
    sign: str = ".*"
    """A name that only this tracker gives to a column, where its others are common words."""
    rows: Literal["samples", "fixations", "saccades"] | None = "samples"
    time_unit: str | None = None
    """The unit of times whose title gives none."""
    duration_unit: str | None = None
    clock: Literal["stimulus", "cut", "tracker"] = "tracker"
    """Times count from the onset; or the stimulus column changes at the onset; or neither."""
    units: str | None = "px"
    origin: str = "top-left"
    relative_to: Literal["screen", "picture", "unstated"] = "screen"
    kinds: str = ""
    """What the `kind` column says in the rows that hold gaze."""
    message_column: int | None = None
    """The place, from 0, where the other rows have their message."""
    distinct: str = ""
    """A role that differs in every row, where only that tells two layouts apart."""
    valid: Callable[[Floats64], Flags] = usual_validity
    codes: Mapping[str, Label] = field(default_factory=dict)
    """The labels that numbers in the `event` column stand for."""
    overflow: float = np.inf
    first_frame: int = 0
    note: str = ""


_WHO = {
    "observer": "(observer|participant|subject|subj|sub|viewer|user)(id|name|nr|no|number)? pid "
    "recordingsessionlabel",
    "trial": "trial(index|id|nr|no|num|number|name)?",
    "stimulus": "(stimulus|stimuli|stim)(name|file|id)?",
    "medium": "(video|clip|movie|image|img|picture|media)(name|file|filename|id)?",
}
_TOBII_SIGN = "(recording|computer|eyetracker)timestamp|(gazeevent|eyemovement)type|validityleft"
_TOBII = {
    "observer": _WHO["observer"],
    "trial": _WHO["trial"],
    "session": "recordingname",
    "time": "recordingtimestamp timestamp computertimestamp eyetrackertimestamp",
    "kind": "sensor",
    "<>_valid": "validity<>",
    "event": "eyemovementtype gazeeventtype",
    "event_number": "eyemovementtypeindex",
    "fixation": "fixationindex",
    "message": "event studioevent",
    "detail": "eventvalue studioeventdata descriptor",
    "stimulus": "presentedstimulusname stimuliname",
    "medium": "presentedmedianame medianame",
    "screen": "recordingresolution",
    "screen_width": "recordingresolutionwidth",
    "screen_height": "recordingresolutionheight",
    "place_{}": "presentedmediaposition{} mediapos{}",
    "place_width": "presentedmediawidth mediawidth",
    "place_height": "presentedmediaheight mediaheight",
}
_GAZEPOINT = {
    "observer": "(participant|subject|observer)(id|name)?",
    "stimulus": "medianame",
    "trial": "mediaid",
    "fixation": "fpogid",
}
_PUPIL_CORE_SIGN = "normposx|onsu?rf"
_PUPIL_CORE = {**_WHO, "valid": "confidence", "{}": "normpos{} {}"}
_PUPIL_CLOUD = {**_WHO, "observer": _WHO["observer"] + " recordingid", "session": "sectionid"}

# fmt: off
LAYOUTS = [
    Layout(
        name="EyeLink Data Viewer fixations", rows="fixations", needs="", time_unit="ms",
        clock="stimulus", note="times count from the start of the trial or interest period",
        columns={**_WHO, "time": "currentfixstart", "duration": "currentfixduration",
                 "end": "currentfixend", "{}": "currentfix{}"},
    ),
    Layout(
        name="EyeLink Data Viewer saccades", rows="saccades", time_unit="ms",
        clock="stimulus", note="times count from the start of the trial or interest period",
        columns={**_WHO, "time": "currentsacstarttime", "end": "currentsacendtime",
                 "duration": "currentsacduration", "{}": "currentsacend{}",
                 "from_{}": "currentsacstart{}", "blink": "currentsaccontainsblink"},
    ),
    Layout(
        name="EyeLink Data Viewer samples", time_unit="ms",
        sign="recordingsessionlabel|(left|right)in(blink|saccade)|samplemessage|averagegazex",
        columns={**_WHO, "time": "timestamp",
                 "<>_{}": "<>gaze{}", "{}": "averagegaze{}", "<>_blink": "<>inblink",
                 "<>_saccade": "<>insaccade", "message": "samplemessage",
                 "trial_start": "ipstarttime"},
    ),
    Layout(
        name="Tobii Studio", sign="datetimestamp|microsecondtimestamp|studio.*", time_unit="ms",
        clock="cut", valid=_tobii_validity,
        columns={**_TOBII, "{}": "gazepoint{}", "<>_{}": "gazepoint{}<> gazepoint<>{}"},
    ),
    Layout(
        name="Tobii", sign=_TOBII_SIGN, clock="cut", valid=_tobii_validity, kinds="eye tracker",
        columns={**_TOBII, "{}": "gazepoint{}", "<>_{}": "gazepoint<>{} gazepoint{}<>"},
    ),
    Layout(
        name="Tobii, on the medium", relative_to="picture", clock="cut", valid=_tobii_validity,
        kinds="eye tracker",
        columns={**_TOBII, "{}": "gazepoint{}mcs mappedgazedatapoint{}",
                 "<>_{}": "gazepoint<>{}mcs"},
    ),
    Layout(
        name="Tobii, fixation points", needs="time event", clock="cut", kinds="eye tracker",
        columns={**_TOBII, "{}": "fixationpoint{}"},
    ),
    Layout(
        name="Tobii Studio fixations", rows="fixations", needs="time duration", time_unit="ms",
        relative_to="picture", clock="cut",
        columns={**_TOBII, "{}": "mappedfixationpoint{} fixationpoint{}mcs", "event": "",
                 "duration": "fixationduration gazeeventduration"},
    ),
    Layout(
        name="SMI samples", needs="time kind", time_unit="us", clock="cut", kinds="smp",
        message_column=3,
        columns={"time": "time", "kind": "type", "trial": "trial", "stimulus": "stimulus",
                 "{}": "bpor{}", "<>_{}": "<1>por{}", "event": "beventinfo",
                 "<>_event": "<1>eventinfo"},
    ),
    Layout(
        name="SMI BeGaze samples", time_unit="ms", clock="cut", kinds="eye",
        columns={**_WHO, "time": "recordingtime", "kind": "categorygroup",
                 "{}": "pointofregardbinocular{}", "<>_{}": "pointofregard<>{}",
                 "event": "categorybinocular", "<>_event": "category<>"},
    ),
    Layout(
        name="SMI BeGaze fixations", rows="fixations", time_unit="ms", clock="stimulus",
        kinds="fixation",
        columns={**_WHO, "time": "eventstarttrialtime", "end": "eventendtrialtime",
                 "duration": "eventduration", "kind": "category", "eye": "eyelr",
                 "{}": "fixationposition{}"},
    ),
    Layout(
        name="Gazepoint fixations", rows="fixations", needs="time fixation", distinct="fixation",
        time_unit="s", clock="stimulus", units="fraction",
        columns={**_GAZEPOINT, "time": "fpogs", "duration": "fpogd", "{}": "fpog{}",
                 "valid": "fpogv"},
    ),
    Layout(
        name="Gazepoint samples", time_unit="s", clock="stimulus", units="fraction",
        columns={**_GAZEPOINT, "time": r"time\d*", "{}": "bpog{}", "valid": "bpogv",
                 "<>_{}": "<1>pog{}", "<>_valid": "<1>pogv", "in_fixation": "fpogv",
                 "fixation_start": "fpogs", "fixation_{}": "fpog{}", "in_blink": "bkid",
                 "message": "user"},
    ),
    Layout(
        name="Pupil Core fixations", rows="fixations", needs="time duration", time_unit="s",
        sign=_PUPIL_CORE_SIGN, duration_unit="ms", units="fraction", origin="bottom-left",
        columns={**_PUPIL_CORE, "time": "starttimestamp", "duration": "duration",
                 "fixation": "fixationid id"},
    ),
    Layout(
        name="Pupil Core", sign=_PUPIL_CORE_SIGN, time_unit="s", units="fraction",
        origin="bottom-left",
        note="positions are on the scene camera's image, or on the surface in a surface export",
        columns={**_PUPIL_CORE, "time": "gazetimestamp timestamp"},
    ),
    Layout(
        name="Pupil Cloud fixations", rows="fixations", sign="sectionid", time_unit="ns",
        columns={**_PUPIL_CLOUD, "time": "starttimestamp", "end": "endtimestamp",
                 "duration": "duration", "{}": "fixation{}"},
    ),
    Layout(
        name="Pupil Cloud", sign="sectionid|worn|gazedetected.*", time_unit="ns",
        note="positions are on the scene camera's image, or on the surface in a mapped export",
        columns={**_PUPIL_CLOUD, "time": "timestamp", "valid": "worn", "fixation": "fixationid",
                 "in_blink": "blinkid",
                 "{}": "gazepositiononsurface{} gazepositioninreferenceimage{} gaze{}"},
    ),
]

PLAIN = Layout(
    name="plain table", rows=None, needs="", clock="stimulus", units=None, relative_to="unstated",
    columns={
        **_WHO,
        "time": "(fix|fixation)?(onset|start)(time)?|t|time|timestamp|ts|seconds|milliseconds "
        "(gaze|sample|recording|device|system)time(stamp)?",
        "frame": "frame(index|id|nr|no|num|number)?",
        "duration": "(fix|fixation)?(duration|dur)",
        "end": "(fix|fixation)?(offset|end)(time)?",
        "trial_start": "(trial|stimulus|stim|video|clip|image)(start|onset)(time)?",
        "{}": "{}|(gaze|fix|fixation|eye|por|screen)?(point|pos|position|loc|location)?{}"
        "|{}(gaze|pos|position|coord|coordinate)|g{}|(norm|normalized){}",
        "<>_{}": "(<>|<1>)(eye|gaze)?{}|(gaze|eye)?({}(<>|<1>)|(<>|<1>){})",
        "from_{}": "from{}",
        "valid": "(is)?valid(ity)?(flag|code)? confidence conf tracked",
        "<>_valid": "(<>|<1>)(eye|gaze)?valid(ity)?|valid(ity)?(<>|<1>)",
        "blink": "(is|in)?(blink|lost|missing|invalid)(flag)?",
        "eye": "eye",
        "event": "event(type)? eyemovement(type)?",
        "message": "message msg marker",
    },
)


GAZECOM = Layout(
    name="GazeCom", time_unit="us", clock="stimulus", relative_to="picture",
    valid=lambda confidence: confidence > 0,
    codes={"1": Label.FIXATION, "2": Label.SACCADE, "3": Label.PURSUIT},
    columns={"time": "time", "{}": "{}", "valid": "confidence", "event": "handlabellerfinal"},
)
DIEM = Layout(
    name="DIEM", needs="", clock="stimulus", first_frame=1, valid=lambda flag: flag > 0,
    overflow=3270, codes={"0": Label.BLINK, "1": Label.FIXATION, "2": Label.SACCADE},
    columns={"frame": "frame", "<>_{}": "<>{}", "<>_valid": "<>flag", "<>_event": "<>flag"},
)
ILAB = Layout(
    name="iLab", needs="", clock="stimulus", relative_to="unstated",
    valid=lambda status: (status != 2) & (status != 3),
    codes={"0": Label.FIXATION, "1": Label.SACCADE, "2": Label.BLINK, "3": Label.BLINK,
           "4": Label.PURSUIT, "6": Label.SACCADE},
    columns={"{}": "{}", "valid": "status", "event": "status", "target_{}": "target{}"},
)
BIDS = Layout(
    name="BIDS", needs="", units=None,
    columns={"time": "(eye)?timestamp time", "{}": r"(eye\d?)?{}(coordinate)?",
             "<>_{}": "<>{}(coordinate)?"},
)
# fmt: on
