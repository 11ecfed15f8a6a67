"""From a file's coordinates to pixels of the screen, and on to pixels of the picture.

In both, (0, 0) is the center of the top-left pixel and y points down.
"""

from surprisecli.errors import InputError
from surprisecli.eyetracking.options import ORIGINS, GazeOptions, Place
from surprisecli.eyetracking.recording import SAME, Axis, Note, Recording, Trial

Size = tuple[float, float]


def to_pixels(recording: Recording, options: GazeOptions, size: Size) -> tuple[Axis, Axis]:
    """The change from a file's units and origin to the pixels of an area of this size."""
    units, origin = recording.units, recording.origin
    if origin not in ORIGINS:
        raise InputError(
            f"{recording.name}: has positions on both sides of 0; say where 0 is with --origin "
            "center (y up), center-down or top-left, and check --units"
        )
    if units == "deg" and not (recording.px_per_degree and origin.startswith("center")):
        raise InputError(
            f"{recording.name}: has positions in degrees; give --px-per-degree, and --origin "
            "center (y up) or center-down"
        )
    axes = []
    for length, upward in (size[0], False), (size[1], origin in ("bottom-left", "center")):
        scale = {"fraction": length, "percent": length / 100, "px": 1.0}.get(units)
        scale = scale or recording.px_per_degree or 1.0
        if origin.startswith("center"):
            axes.append(Axis(-scale if upward else scale, (length - 1) / 2))
            continue
        axis = Axis(scale, -float(options.one_based) if units == "px" else -0.5)
        axes.append(axis.then(Axis(-1, length - 1)) if upward else axis)
    return axes[0], axes[1]


def _corner_and_size(place: Place | str, screen: Size, picture: Size) -> tuple[Size, Size]:
    if isinstance(place, str):
        zoom = min(screen[0] / picture[0], screen[1] / picture[1]) if place == "fit" else 1
        size = screen if place == "stretch" else (picture[0] * zoom, picture[1] * zoom)
        place = Place(screen[0] / 2, screen[1] / 2, size, centered=True)
    size = place.size or picture
    half = 0.5 * place.centered
    return (place.x - half * size[0], place.y - half * size[1]), size


def to_picture(
    recording: Recording, trial: Trial, options: GazeOptions, picture: Size
) -> tuple[Axis, Axis, float, list[Note]]:
    """The change to a picture's pixels, their number per screen pixel, and what was assumed."""
    screen: Size | None = recording.screen
    place = options.picture or trial.place
    in_pixels = recording.units == "px"
    if recording.relative_to == "picture" and not options.picture:
        shown = trial.place.size if isinstance(trial.place, Place) else None
        screen, place = shown or screen or picture, "stretch"
    notes = []
    if screen is None and recording.usual_screen:
        screen, place = recording.usual_screen, place or "center"
        notes.append(Note("the screen is taken to be {}x{} (--screen)".format(*screen), True))
    plain = in_pixels and recording.origin == "top-left"
    if screen is None and place and not (plain and isinstance(place, Place)):
        raise InputError(f"{recording.name}: does not give the screen's size; add --screen WxH")
    if screen is None and place is None:
        what = "are pixels of the picture" if in_pixels else "span the picture"
        text = f"positions {what}; if it did not fill the screen, give --screen and --picture"
        notes.append(Note(text, recording.relative_to == "screen"))
    area = screen or picture
    corner, size = _corner_and_size(place or "fit", area, picture)
    if (corner, size) != ((0, 0), picture):
        where = f"{size[0]:g}x{size[1]:g}{corner[0]:+g}{corner[1]:+g}"
        text = f"the picture is at {where} on the screen"
        guess = f"{text}, assuming that it was scaled to fit; --picture gives another place"
        notes.append(Note(text) if place else Note(guess, True))
    x, y = (
        axis.then(Axis(1, 0.5 - start)).then(Axis(length / shown, -0.5))
        for axis, start, shown, length in zip(
            to_pixels(recording, options, area), corner, size, picture, strict=True
        )
    )
    return x, y, picture[0] / size[0], notes


def to_screen(recording: Recording, options: GazeOptions) -> tuple[Axis, Axis, Note | None]:
    """The change to screen pixels or, if the screen's size is unknown, no change and a note."""
    unscaled = recording.units == "deg" and not recording.px_per_degree
    on_medium = recording.units != "px" and recording.relative_to == "picture"
    if recording.screen and not unscaled and (options.screen or not on_medium):
        return *to_pixels(recording, options, recording.screen), None
    units = {"px": "pixels", "fraction": "fractions", "deg": "degrees"}.get(recording.units)
    first = Axis(1, -1) if options.one_based and recording.units == "px" else SAME
    missing = "no --px-per-degree" if recording.screen and unscaled else "no screen size (--screen)"
    text = (
        f"positions are in the file's own units, {units or 'percent'} from the {recording.origin}"
    )
    return first, first, Note(f"{text}: there is {missing}")
