"""Homographies as users save them. The expected matrix is the one that was written."""

import json

import cv2
import numpy as np
import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from surprisecli.errors import InputError
from surprisecli.io.oxford import MAX_HOMOGRAPHY_CHARACTERS, read_homography

MATRIX = np.array([[0.75, -0.25, 1250.5], [0.5, 1, -77], [0.00025, 0, 1]])
PLAIN = "0.75 -0.25 1250.5\n0.5 1 -77\n0.00025 0 1\n"
COMMAS, TABS = PLAIN.replace(" ", ","), PLAIN.replace(" ", "\t")


@pytest.fixture(scope="module")
def read(tmp_path_factory):
    path = tmp_path_factory.mktemp("homography") / "H1to2p"

    def read(content):
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return read_homography(path)

    return read


def labelled(header, labels):
    return header + "".join(map("{},{}\n".format, labels, COMMAS.split()))


FORMS = {
    "oxford": "   7.5e-01  -2.5e-01   1.2505e+03\n 5e-1 1e+00 -7.7E+01\n 2.5e-04 0.0e+00 1.0\n\n",
    "one line": PLAIN.replace("\n", " "),
    "one column": PLAIN.replace(" ", "\n"),
    "titles": f"Homography 1 to 2\n# made 2024-01-02\n\n% MATLAB\n{PLAIN}RMS error: 0.4\n",
    "header": f"h1,h2,h3\n,,\n{COMMAS}",
    "pandas": labelled(",0,1,2\n", "012"),
    "pandas without index": f"0,1,2\n{COMMAS}",
    "r": labelled('"","V1","V2","V3"\n', ['"1"', '"2"', '"3"']),
    "decimal commas": PLAIN.replace(" ", ";").replace(".", ","),
    "quoted decimal commas": '"0,75","-0,25","1250,5"\n"0,5","1","-77"\n"0,00025","0","1"',
    "thousands by comma": TABS.replace("1250", "1,250"),
    "thousands by point": TABS.replace(".", ",").replace("1250", "1.250"),
    "thousands by space": TABS.replace("1250", "1\u202f250"),
    "accounting": TABS.replace("-77", "(77)").replace("-0.25", "(0.25)"),
    "minus sign": PLAIN.replace("-", "\u2212"),
    "printed": str(MATRIX),
    "repr": f"H = np.{MATRIX!r}".replace("])", "], dtype=np.float64)"),
    "json": json.dumps({"H": MATRIX.tolist()}, indent=2),
    "matlab": "H = [0.75 -.25 1250.5; .5 1 -77; 2.5e-4 0 1];",
    "matlab display": f"H =\n\n{PLAIN}",
    "utf-16": PLAIN.replace("\n", "\r\n").encode("utf-16"),
    "utf-8 with a mark": PLAIN.encode("utf-8-sig"),
}


@pytest.mark.parametrize("form", FORMS)
def test_every_form_gives_the_same_matrix(read, form):
    assert (read(FORMS[form]) == MATRIX).all()


@pytest.mark.parametrize("suffix", [".xml", ".yml", ".json"])
def test_opencv_storage_is_read(tmp_path, suffix):
    storage = cv2.FileStorage(str(path := tmp_path / f"H{suffix}"), cv2.FILE_STORAGE_WRITE)
    storage.write("H13", MATRIX)
    storage.release()
    assert (read_homography(path) == MATRIX).all()


@pytest.mark.parametrize(
    ("content", "words"),
    [
        ("", "has 0 numbers"),
        ("1 0 5\n0 1 5\n", "has 6 numbers"),
        (PLAIN * 2, "has 18 numbers"),
        ("1 0 0 0\n1 0\n0 0 1", "rows of 4, 2, 3"),
        (PLAIN.replace("-77", "#REF!"), "'#REF!' is not a number"),
        (PLAIN.replace("-77", "77%"), "'77%' is not a number"),
        (PLAIN.replace("-77", "NaN"), "NaN or infinity"),
        (PLAIN.replace("-77", "1e999"), "NaN or infinity"),
        ("1 2 3\n4 5 6\n7 8 9", "no inverse"),
        ("0 0 0\n" * 3, "no inverse"),
        ("1;0;1,250\n0;1;0\n0;0;1", "'1,250' could mean two things"),
        (b"\x93NUMPY\x01\x00v\x00{'descr'", "not a text file"),
        (PLAIN + "\n" * MAX_HOMOGRAPHY_CHARACTERS, "over 20,000 characters"),
    ],
    ids=lambda value: ascii(value)[:24],
)
def test_a_fault_is_named(read, content, words):
    with pytest.raises(InputError, match=f"H1to2p: .*{words}"):
        read(content)


@settings(max_examples=300)
@given(
    entries=st.lists(st.integers(-3000, 3000) | st.floats(-3000, 3000), min_size=9, max_size=9),
    style=st.sampled_from(["g", ".3f", ".7e", ".4E", ",.2f", ",.0f"]),
    separator=st.sampled_from([" ", "   ", "\t", ",", ", ", ";", "|"]),
    decimal_comma=st.booleans(),
    quote=st.sampled_from(["", '"']),
    line_end=st.sampled_from(["\n", "\r\n", "\r", "\n\n"]),
    title=st.sampled_from(["", "H 1 to 2\n", "# 1 2 3\n"]),
)
def test_a_saved_matrix_is_read_right_or_refused(
    read, entries, style, separator, decimal_comma, quote, line_end, title
):
    assume(not (decimal_comma and style == ",.0f"))  # Alone, 1.250 has a decimal point.
    cells = [format(entry, style) for entry in entries]
    expected = np.reshape([float(cell.replace(",", "")) for cell in cells], (3, 3))
    marks = str.maketrans(".,", ",.") if decimal_comma else {}
    cells = [quote + cell.translate(marks) + quote for cell in cells]
    text = title + line_end.join(separator.join(cells[i : i + 3]) for i in (0, 3, 6))
    try:
        matrix = read(text)
    except InputError:
        clean = "," not in style and not decimal_comma
        assert not clean or np.linalg.cond(expected) > 1e12
    else:
        assert (matrix == expected).all()


@settings(max_examples=300)
@given(
    form=st.sampled_from(list(FORMS.values())),
    place=st.integers(0, 80),
    cut=st.integers(0, 4),
    junk=st.binary(max_size=6) | st.text("019.,;-e[]()#=\n\t ", max_size=6).map(str.encode),
)
def test_a_damaged_file_gives_a_homography_or_one_line(read, form, place, cut, junk):
    content = form if isinstance(form, bytes) else form.encode()
    try:
        matrix = read(content[:place] + junk + content[place + cut :])
        outcome = np.linalg.matrix_rank(matrix / abs(matrix).max()) == 3
    except InputError as error:
        outcome = len(str(error).splitlines()) == 1 and "H1to2p: " in str(error)
    assert outcome
