"""The reader of delimited text. Source of every expected value: the cells that the test writes."""

import csv
import gzip
import io

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from surprisecli.errors import InputError
from surprisecli.io import tables
from surprisecli.io.tables import read_table

CLEAN = "name,score\n007,1.5\nNA,1234.25\nZoë,\n"


def read(folder, content, name="table.csv"):
    path = folder / name
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return read_table(path, ["name", "score"])


@pytest.mark.parametrize(
    "content",
    [
        CLEAN,
        CLEAN.rstrip(),
        CLEAN.replace("\n", "\r"),
        CLEAN.replace("\n", "\r\n\r\n"),
        CLEAN.replace("\n", ",\n") + ",,\n  \n",
        CLEAN.replace(",", "\t"),
        CLEAN.replace(",", "|"),
        CLEAN.replace(",", " , "),
        CLEAN.replace(",", "   "),
        "# " + CLEAN.replace(",", " "),
        "The name and score of each\n" + CLEAN,
        CLEAN.replace(",", ";").replace(".", ","),
        CLEAN.replace("name,score", "Name ,SCORE"),
        CLEAN.encode("utf-8-sig"),
        CLEAN.encode("utf-16"),
        CLEAN.encode("utf-16-be"),
        "sep=,\nScores, by name\n\n" + CLEAN,
        "```csv\n" + CLEAN + "```\n",
        CLEAN + "name,score\n# the end\n",
        '"name"\t"score"\n"007"\t"1,5"\n"NA"\t1234,25\n"Zoë"\t""\n',
        'name, score\n"007", "1.5"\n"NA", "1234.25"\n"Zoë", ""\n',
        'name,score\n007,1.5\nNA,"1,234.25"\nZoë,n/a\n',
        "name;score\n007;1,5\nNA;1.234,25\nZoë;.\n",
        "name;score\n007;1,5\nNA;1\u00a0234,25\nZoë;NaN\n",
        'name,note,score\n007,"two\nlines",1.5\nNA,"a,b",1234.25\nZoë,,\n',
        'name\tnote\tscore\n007\t"two\nlines"\t1.5\nNA\t\t1234.25\nZoë\t\t\n',
        'name\tnote\tscore\n007\t"\t1.5\nNA\t24" screen\t1234.25\nZoë\t\t\n',
    ],
)
def test_saved_forms_give_the_same_cells(tmp_path, content):
    table = read(tmp_path, content)
    assert table.text("name").to_list() == ["007", "NA", "Zoë"]
    np.testing.assert_array_equal(table.numbers("score"), [1.5, 1234.25, np.nan])


def test_gzip_is_read_and_a_cut_one_refused(tmp_path):
    packed = gzip.compress(CLEAN.encode())
    assert len(read(tmp_path, packed, "table.csv.gz")) == 3
    with pytest.raises(InputError, match="damaged gzip"):
        read(tmp_path, packed[:-12], "table.csv.gz")


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "is empty"),
        (b"PK\3\4\x14\0\0\0", "not a text file"),
        ("name,score\n", "no rows"),
        ("name,mark\na,1\n", "no header with the columns name, score"),
        ("name,score,Score\na,1,2\n", "two columns"),
        ("name,score\na,1\n\nb,about 2\n", "line 4: 'about 2' in column 'score' is not a number"),
        ("name,score\na,1,5\n", "line 2 has more cells"),
        ("name;score\na;12\nb;1,234\n", "decimals or thousands"),
        ("name;score\na;12\nb;1.234\n", "decimals or thousands"),
        ('name,score\n"a,1\nb,2\nc,3\n', "quotation mark"),
    ],
)
def test_faults_are_named(tmp_path, content, message):
    with pytest.raises(InputError, match=message):
        read(tmp_path, content).numbers("score")


def test_an_inch_mark_loses_no_rows(tmp_path):
    table = read(tmp_path, 'name,note,score\na,24" wide,1\nb,,2\nc,19" wide,3\nd,5",4\n')
    assert table.numbers("score").tolist() == [1, 2, 3, 4]


def test_limits_on_size(tmp_path, monkeypatch):
    with pytest.raises(InputError, match="line over 1 MiB"):
        read(tmp_path, "a" * 2 * tables.MAX_LINE_LENGTH)
    with pytest.raises(InputError, match="score"):
        read(tmp_path, "a title\n" * (tables.MAX_TITLE_LINES + 5) + CLEAN)
    monkeypatch.setattr(tables, "MAX_TEXT_BYTES", 1000)
    with pytest.raises(InputError, match="split it"):
        read(tmp_path, CLEAN * 100)
    with pytest.raises(InputError, match="split it"):
        read(tmp_path, gzip.compress(CLEAN.encode() * 100), "table.csv.gz")


@given(
    rows=st.lists(
        st.tuples(st.from_regex(r'[a-z0]([a-z0-9,;" ]{0,6}[a-z])?', fullmatch=True), st.floats()),
        min_size=1,
    ),
    separator=st.sampled_from(",;\t"),
    encoding=st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]),
)
def test_reads_what_the_csv_module_writes(tmp_path_factory, rows, separator, encoding):
    text = io.StringIO()
    csv.writer(text, delimiter=separator).writerows([("name", "score"), *rows])
    table = read(tmp_path_factory.mktemp("csv"), text.getvalue().encode(encoding))
    assert table.text("name").to_list() == [name for name, _ in rows]
    np.testing.assert_array_equal(table.numbers("score"), [score for _, score in rows])
