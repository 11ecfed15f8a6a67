"""The batch runner's rules. Source: the documented interface."""

import io
import os
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from surprisecli.cli.batch import Batch
from surprisecli.errors import CallError, InputError, describe
from surprisecli.io.csv_out import csv_line
from surprisecli.io.files import whole_files
from surprisecli.parallel.cores import cgroup_quotas, usable_cores
from tests.cli.batch.jobs import OBEY
from tests.clips import rows


def write(files):
    for name, text in files.items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_text(text)


def contents(folder):
    files = filter(Path.is_file, Path(folder).rglob("*"))
    return {str(path.relative_to(folder)): path.read_text() for path in files}


def run(inputs, *outputs, **options):
    Batch(outputs, **options).run(OBEY, inputs, accepts={".in"})


@pytest.mark.parametrize("jobs", [1, 3])
def test_rows_keep_input_order_and_a_bad_file_costs_only_its_own(capsys, caplog, jobs):
    texts = ["slow", "crash", "b", "refuse", "warn", "c"]
    write({f"in/{i}.in": text for i, text in enumerate(texts)})
    with pytest.raises(InputError, match="3 of 7 inputs failed"):
        run(["in", "missing.in"], jobs=jobs)
    assert (
        capsys.readouterr().out == "file,text\nin/0.in,slow\nin/2.in,b\nin/4.in,warn\nin/5.in,c\n"
    )
    for words in (
        "1.in: its worker died",
        "3.in: is no good",
        "4.in: look out",
        "missing.in: No such",
    ):
        assert words in caplog.text
    with pytest.raises(InputError, match="2 of 6"):
        run(["in"], "out/{stem}.out", jobs=jobs)
    assert contents("out") == {"0.out": "slow", "2.out": "b", "4.out": "warn", "5.out": "c"}


def test_what_a_library_prints_in_a_worker_goes_to_stderr(capfd):
    write({"a.in": "mutter", "b.in": "b"})
    run(["a.in", "b.in"])
    assert capfd.readouterr() == ("file,text\na.in,mutter\nb.in,b\n", "on stdout\non stderr\n")


def test_templates_mirror_folders_and_one_table_takes_all_rows():
    write({"in/a.in": "1", "in/x/y/a.IN": "2", "in/.hidden.in": "3", "in/notes.txt": "4"})
    run(["in"], "out/{dir}/{stem}.out", "out/{dir}/{stem}.csv", "out/all.csv")
    assert contents("out") == {
        "a.out": "1",
        "a.csv": "file,text\nin/a.in,1\n",
        "x/y/a.out": "2",
        "x/y/a.csv": "file,text\nin/x/y/a.IN,2\n",
        "all.csv": "file,text\nin/a.in,1\nin/x/y/a.IN,2\n",
    }


def test_odd_names_from_stdin_work_and_stay_text(monkeypatch):
    stems = ["a b", "new\nline", "{stem}{0}", "été", "-x", "=1+1", 'q"uo,te', "n" * 250, "\udcff"]
    write({f"{stem}.in": "x" for stem in stems})
    listed = b"".join(os.fsencode(f"{stem}.in") + b"\0" for stem in stems)
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(listed)))
    run(["-"], "out/{stem}.out", "all.csv", null=True)
    assert set(contents("out")) == {f"{stem}.out" for stem in stems}
    names = [row["file"] for row in rows(os.fsdecode(Path("all.csv").read_bytes()))]
    assert [Path(name) for name in names] == [Path(f"{stem}.in") for stem in stems]
    assert not any(name[0] in "=-" for name in names)


@given(
    st.text(st.characters(exclude_categories=["Cs"], exclude_characters="\0")), st.floats(-1e9, 1e9)
)
def test_csv_cells_read_back_and_are_never_formulas(text, number):
    (row,) = rows("text,number\n" + csv_line([text, number]))
    assert row["text"] in (text, f"'{text}")
    assert not row["text"].startswith(("=", "@", "\t", "\r"))
    assert float(row["number"]) == pytest.approx(number, abs=5e-7, rel=1e-14)


@pytest.mark.parametrize(
    ("inputs", "outputs", "options", "words"),
    [
        (["in"], ["{stem}.out"], {}, "both in/a.in and in/x/a.in"),
        (["in"], ["one.out"], {}, "{stem}"),
        (["in/a.in"], ["in/x/../a.in"], {"overwrite": True}, "is an input"),
        (["in/a.in"], ["link.out"], {"overwrite": True}, "is an input"),
        (["in/a.in"], ["in/a.in"], {"skip_existing": True}, "its own output"),
        (["in/a.in"], ["new.out", "old.csv"], {}, "--overwrite"),
        (["in/a.in"], ["a.out", "./a.out"], {}, "twice"),
        (["in/a.in"], ["old.csv/a.out"], {}, "cannot be written"),
        (["in/a.in"], ["/proc/a.out"], {}, "cannot be written"),
        (["in/a.in"], ["a.xyz"], {}, ".csv, .in, .out"),
        (["in/a.in", "pipe:"], [], {}, "only input"),
        (["other"], [], {}, "holds no file"),
    ],
)
def test_wrong_calls_are_refused_before_any_work(inputs, outputs, options, words):
    write({"in/a.in": "1", "in/x/a.in": "2", "old.csv": "gaze", "other/a.txt": ""})
    Path("link.out").symlink_to("in/a.in")
    before = contents(".")
    with pytest.raises(CallError) as refusal:
        run(inputs, *outputs, **options)
    assert words in describe(refusal.value)
    assert contents(".") == before


def test_a_failure_keeps_the_older_file():
    write({"a.in": "refuse", "a.out": "older"})
    with pytest.raises(InputError, match=r"a\.in: is no good"):
        run(["a.in"], "a.out", overwrite=True)
    assert contents(".") == {"a.in": "refuse", "a.out": "older"}


def test_a_file_that_appears_meanwhile_is_not_replaced():
    def race():
        with whole_files([Path("a.csv")]) as (partial,):
            partial.write_text("ours")
            write({"a.csv": "theirs"})

    with pytest.raises(InputError, match="just written"):
        race()
    assert contents(".") == {"a.csv": "theirs"}


def test_skip_existing_writes_only_what_is_missing():
    write({"in/a.in": "1", "in/b.in": "2", "in/a-map.in": "older"})
    run(["in"], "in/{stem}-map.in", "all.csv", skip_existing=True)
    assert contents("in") == {"a.in": "1", "b.in": "2", "a-map.in": "older", "b-map.in": "2"}
    assert Path("all.csv").read_text() == "file,text\nin/a.in,1\nin/b.in,2\n"


def test_cpu_limits_of_containers_and_schedulers(monkeypatch):
    write({"cg/cpu.max": "max 100000", "cg/job/cpu.max": "250000 100000", "own": "0::/job/step\n"})
    assert cgroup_quotas(Path("cg"), Path("own")) == [3]
    write({"v1/cpu/cpu.cfs_quota_us": "50000", "v1/cpu/cpu.cfs_period_us": "100000"})
    assert cgroup_quotas(Path("v1"), Path("none")) == [1]
    monkeypatch.setenv("SLURM_CPUS_PER_TASK", "1")
    assert usable_cores() == 1
