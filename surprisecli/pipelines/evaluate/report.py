"""The HTML report: one file, without scripts, that loads nothing."""

import base64
import io
from collections.abc import Iterable, Mapping
from html import escape

from matplotlib.figure import Figure

from surprisecli.drawing.scores import histograms, intervals
from surprisecli.pipelines.evaluate.tables import Json, Table, headline, table

_HEAD = """<!DOCTYPE html>
<html lang="en">
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy"
      content="default-src 'none'; img-src data:; style-src 'unsafe-inline'">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>Maps scored against gaze</title>
<style>
body { font: 15px/1.5 system-ui, sans-serif; color: #1c1c24; background: white;
       max-width: 70rem; margin: 2rem auto; padding: 0 1rem; overflow-wrap: anywhere; }
h1 { margin-bottom: 0; }
h2 { font-size: 1.2rem; margin: 2rem 0 .4rem; }
p, li { max-width: 50rem; }
img { max-width: 100%; }
summary { cursor: pointer; font-weight: 600; padding: .3rem 0; }
table { border-collapse: collapse; font-size: .9rem; font-variant-numeric: tabular-nums; }
th, td { padding: .3rem 1.1rem .3rem 0; text-align: left; white-space: nowrap;
         border-bottom: 1px solid #e2e2e8; }
th { border-color: #1c1c24; }
figure { margin: 0; font-size: .85rem; }
.wide { overflow-x: auto; margin-bottom: 1rem; }
.gallery { display: grid; gap: 1rem; grid-template-columns: repeat(auto-fill, minmax(15rem, 1fr)); }
.check { background: #fff4e0; border-left: 4px solid #d97a00; padding: .5rem 2rem; }
</style>
<h1>Maps scored against gaze</h1>
"""
_SCORES = """KL is the distance between the histograms below, less its bias, and p tests it against
chance. The other scores are means over stimuli. KL, AUC and NSS reward any preference for the
middle of the picture, which is all that <i>center</i> knows. Shuffled AUC (sAUC) does not. Chance
is 0.5 for AUC and sAUC, and 0 for KL and NSS."""
_HISTOGRAMS = """The map's maximum in a disc ({disc}) over its maximum in the frame, with the points
of all stimuli pooled. A good map is higher where people look than at random points."""
_PAIRS = "Paired differences, with two-sided p-values, also adjusted within each metric."
_GALLERY = """White dots are gaze, over the map of {model}; a clip shows its moment with the most
gaze. If the dots miss what people surely looked at, check the clock and the screen's geometry."""


def report(result: Json, thumbnails: Mapping[str, bytes]) -> str:
    """The whole page. All names in it are text."""
    notes, settings = result["notes"], result["settings"]
    doubts = [f"Failed: {failure['error']}" for failure in result["failed"]]
    doubts += [note["text"] for note in notes if note["doubtful"]]
    gallery = (
        f"<figure>{_image(data, 'jpeg', f'Gaze on {name}')}"
        f"<figcaption>{escape(name)}</figcaption></figure>"
        for name, data in thumbnails.items()
    )
    parts = [
        f"<p>{escape(headline(result))}.</p>",
        _list(doubts, "check") if doubts else "",
        f"<h2>Scores</h2><p>{_SCORES}</p>",
        _table(table(result, "model"), "models"),
        _figure(intervals(result), "Each model's scores with their intervals"),
        f"<h2>Human and random points</h2><p>{_HISTOGRAMS.format(disc=settings['disc'])}</p>",
        _figure(histograms(result), "Each model's histograms at human and at random points"),
        "<h2>In detail</h2>",
        _fold("Model against model", f"<p>{_PAIRS}</p>" + _table(table(result, "pair"), "pairs")),
        _fold("By stimulus", _table(table(result, "stimulus"), "stimuli")),
        _fold("By observer", _table(table(result, "observer"), "observers")),
        _fold("Settings", _list(f"{name}: {value}" for name, value in settings.items())),
        "<h2>Assumed and dropped</h2>",
        _list(note["text"] for note in notes if not note["doubtful"]),
        "<h2>Gaze over the map</h2>",
        f"<p>{_GALLERY.format(model=escape(next(iter(result['models']))))}</p>",
        f'<div class="gallery">{"".join(gallery)}</div>',
    ]
    return _HEAD + "\n".join(parts) + "\n</html>\n"


def _table(rows: Table, name: str) -> str:
    def line(tag: str, cells: Iterable[str]) -> str:
        return f"<tr>{''.join(f'<{tag}>{escape(cell)}</{tag}>' for cell in cells)}</tr>\n"

    head, body = line("th", rows[0]), "".join(line("td", row) for row in rows[1:])
    return (
        f'<div class="wide"><table id="{name}"><thead>{head}</thead>'
        f"<tbody>{body}</tbody></table></div>"
    )


def _list(texts: Iterable[str], style: str = "") -> str:
    return f'<ul class="{style}">{"".join(f"<li>{escape(text)}</li>" for text in texts)}</ul>'


def _fold(title: str, content: str) -> str:
    return f"<details><summary>{title}</summary>{content}</details>"


def _image(data: bytes, kind: str, text: str) -> str:
    source = f"data:image/{kind};base64,{base64.b64encode(data).decode()}"
    return f'<img alt="{escape(text)}" src="{source}">'


def _figure(figure: Figure, text: str) -> str:
    figure.savefig(data := io.BytesIO(), format="png", metadata={"Software": None})
    return _image(data.getvalue(), "png", text)
