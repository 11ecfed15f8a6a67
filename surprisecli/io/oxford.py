"""The text files of the Oxford benchmark for region detectors: regions and homographies."""

import re
import unicodedata
from contextlib import closing
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from surprisecli.errors import InputError
from surprisecli.io.files import PathLike
from surprisecli.io.images import read_image
from surprisecli.models.regions.homography import checked_homography

MAX_HOMOGRAPHY_CHARACTERS = 20_000

_NUMBER = re.compile(r"[-+]?((\d+([.,]\d*)?|\.\d+)(e[-+]?\d+)?|nan|inf)", re.ASCII | re.IGNORECASE)
_OPENCV_DATA = re.compile(r"\bdata\"?(?:>|: *\[)([^<\]]*)")
_COMMENT = re.compile(r"(#(?![A-Z/0]+[!?]|N/A)|(?<!\d)%|//).*")  # Not a cell such as #REF! or 5%.
# Source code around a matrix: `np.array(`, `dtype=float`, or `H =` before a bracket.
_CODE = re.compile(r"\b(np\.|numpy\.)?array\(|dtype=[\w.]+|^[^=:[]*[=:](?=.*\[)")
# Number formats of spreadsheets: (77) for -77, a whole cell such as 1 250, and 1,250.5 or 1.250,5.
_BRACKETED_NEGATIVE = re.compile(r"\((\d+([.,]\d+)?([eE][-+]?\d+)?)\)")
_SPACED = re.compile(r"((?:^|[\t;])-?[1-9]\d{0,2}) (\d{3}([.,]\d+)?)(?=[\t;]|$)", re.MULTILINE)
_GROUPED = re.compile(r"[-+]?[1-9]\d{0,2}([.,])\d{3}(?!\1)[.,]\d+")
_CELL = re.compile(r"[^\s,;|\"'()[\]{}]+")
_CELL_WITH_DECIMAL_COMMA = re.compile(r"(?:[^\s,;|\"'()[\]{}]|(?<=\d),(?=\d))+")
_MAYBE_THOUSANDS = re.compile(r"[-+]?[1-9]\d{0,2},\d{3}")

_Rows = list[list[str]]


def write_regions(path: Path, circles: NDArray[np.floating]) -> None:
    """Write rows of x, y and radius as ellipses a(x-u)^2 + 2b(x-u)(y-v) + c(y-v)^2 = 1."""
    lines = [f"{x:.3f} {y:.3f} {r**-2:.7g} 0 {r**-2:.7g}\n" for x, y, r in circles.tolist()]
    path.write_text(f"1.0\n{len(lines)}\n{''.join(lines)}", encoding="ascii", newline="")


def read_sequence(folder: Path) -> tuple[list[NDArray[np.uint8]], list[NDArray[np.float64]]]:
    """A sequence's images, `img1` to `img6`, and the homographies from the first to the rest."""
    paths = [next(folder.glob(f"img{number}.*"), folder / f"img{number}") for number in range(1, 7)]
    images = [read_image(path) for path in paths]
    return images, [read_homography(folder / f"H1to{number}p") for number in range(2, 7)]


def read_homography(path: PathLike) -> NDArray[np.float64]:
    """Read a 3x3 matrix, row by row, as Oxford, a spreadsheet, NumPy, MATLAB or OpenCV saves it.

    Titles, comments, empty rows and the labels of a data frame are passed over.
    """
    lines = _lines(Path(path))
    # A comma between digits splits one number into two, so at most one reading gives nine.
    readings = [_rows(lines, cell) for cell in (_CELL, _CELL_WITH_DECIMAL_COMMA)]
    rows = next((rows for rows in readings if not _fault(rows)), None)
    if rows is None:
        nearest = min(readings, key=lambda rows: abs(sum(map(len, rows)) - 9))
        raise InputError(f"{path}: {_fault(nearest)}; a homography is 3 rows of 3 numbers")
    cells = [cell for row in rows for cell in row]
    commas = [cell for cell in cells if "," in cell]
    if commas and ("." in "".join(cells) or all(map(_MAYBE_THOUSANDS.fullmatch, commas))):
        raise InputError(
            f"{path}: the comma in {commas[0]!r} could mean two things; "
            "write decimal points, and no thousands separators"
        )
    matrix = np.array([float(cell.replace(",", ".")) for cell in cells]).reshape(3, 3)
    checked_homography(matrix, str(path))
    return matrix


def _lines(path: Path) -> list[str]:
    """The file's lines, without comments and the code around a matrix."""
    from surprisecli.io.tables import text_chunks  # Loads Polars, which writing does not need.

    try:
        with closing(text_chunks(path, MAX_HOMOGRAPHY_CHARACTERS + 1)) as chunks:
            text = next(chunks, "")
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}; check the path") from error
    if "\0" in text:
        raise InputError(f"{path}: is not a text file; save the matrix as text, a row on a line")
    if len(text) > MAX_HOMOGRAPHY_CHARACTERS:
        raise InputError(
            f"{path}: has over {MAX_HOMOGRAPHY_CHARACTERS:,} characters; give one 3x3 matrix"
        )
    text = unicodedata.normalize("NFKC", text).replace("\u2212", "-")
    if "opencv-matrix" in text:
        return [" ".join(_OPENCV_DATA.findall(text))]
    lines = _SPACED.sub(r"\1\2", _BRACKETED_NEGATIVE.sub(r"-\1", text)).split("\n")
    return [_CODE.sub(" ", _COMMENT.sub("", line)) for line in lines]


def _rows(lines: list[str], cell: re.Pattern[str]) -> _Rows:
    """The cells from the first line that is mostly numbers to the last."""
    rows = [list(map(_ungrouped, row)) for row in map(cell.findall, lines) if row]
    numeric = [
        index
        for index, row in enumerate(rows)
        if 2 * sum(bool(_NUMBER.fullmatch(text)) for text in row) > len(row)
    ]
    rows = rows[numeric[0] : numeric[-1] + 1] if numeric else []
    if len(rows) == 4 and rows[0] == ["0", "1", "2"]:  # The column labels of pandas.
        rows = rows[1:]
    labels = [row[0] for row in rows if len(row) == 4]
    if len(rows) == 3 and labels in (["0", "1", "2"], ["1", "2", "3"]):  # Of pandas and of R.
        rows = [row[1:] for row in rows]
    return rows


def _ungrouped(cell: str) -> str:
    """A number with both marks, as 1,250.5 or 1.250,5, without the one for thousands."""
    grouped = _GROUPED.fullmatch(cell)
    return cell.replace(grouped[1], "") if grouped else cell


def _fault(rows: _Rows) -> str | None:
    """Why these cells are no 3x3 matrix, if they are not."""
    for text in (text for row in rows for text in row):
        if not _NUMBER.fullmatch(text):
            return f"{text[:40]!r} is not a number"
    lengths = [len(row) for row in rows]
    if sum(lengths) != 9:
        return f"has {sum(lengths)} number{'s' * (sum(lengths) != 1)}"
    return f"has rows of {', '.join(map(str, lengths))} numbers" if len(set(lengths)) > 1 else None
