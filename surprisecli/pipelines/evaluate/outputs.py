"""Writing the result as JSON, CSV, histograms and a report."""

import json
from pathlib import Path

from surprisecli.pipelines.evaluate.findings import Evaluation
from surprisecli.pipelines.evaluate.tables import Json, write_points


def as_json(result: Json) -> str:
    """Strict JSON: what is not defined is null."""
    return json.dumps(result, indent=2, allow_nan=False)


def write_output(path: Path, evaluation: Evaluation, thumbnails: dict[str, bytes]) -> None:
    """Write the format that the path's suffix names."""
    result = evaluation.summary
    if path.suffix == ".json":
        path.write_text(as_json(result) + "\n", encoding="utf-8")
    elif path.suffix == ".csv":
        write_points(path, evaluation.scores)
    elif path.suffix == ".html":
        from surprisecli.pipelines.evaluate.report import report

        path.write_text(report(result, thumbnails), encoding="utf-8", errors="replace")
    else:
        from surprisecli.drawing.scores import histograms

        histograms(result).savefig(path)
