"""Batches on a real Dask scheduler and worker processes, on loopback."""

import logging
import socket
from pathlib import Path

import distributed
import pytest

from surprisecli.errors import InputError
from tests.cli.batch.conftest import ROOT
from tests.cli.batch.test_runner import contents, run, write
from tests.clips import SAMPLES, assert_refused


@pytest.fixture(scope="module")
def address():
    with distributed.LocalCluster(
        n_workers=2,
        threads_per_worker=1,
        host="127.0.0.1",
        dashboard_address=None,
        scheduler_kwargs={"dashboard_address": "127.0.0.1:0"},
        silence_logs=logging.CRITICAL,
        env={"PYTHONPATH": ROOT},
    ) as cluster:
        yield cluster.scheduler_address


def test_one_job_several_jobs_and_the_cluster_agree(surprise, address):
    for name in ("a.mp4", "b.mp4"):
        Path(name).symlink_to(SAMPLES / "ball.mp4")
    results = []
    for i, options in enumerate([("--jobs", 1), ("--jobs", 2), ("--scheduler", address)]):
        outputs = ("-o", f"{i}/{{stem}}.npz", "-o", f"{i}/all.csv")
        assert surprise("video", "a.mp4", "b.mp4", "--end", 1, *outputs, *options).exit_code == 0
        results.append({path.name: path.read_bytes() for path in Path(str(i)).iterdir()})
    assert len(results[0]) == 3
    assert results[0] == results[1] == results[2]


def test_a_crash_costs_its_own_result_and_a_dead_dask_worker_none(address, caplog):
    texts = ["a", "crash", "kill the parent", "warn", "b"]
    write({f"in/{i}.in": text for i, text in enumerate(texts)})
    with pytest.raises(InputError, match="1 of 5"):
        run(["in"], "out/{stem}.out", scheduler=address)
    assert contents("out") == {"0.out": "a", "2.out": "survived", "3.out": "warn", "4.out": "b"}
    assert "3.in: look out" in caplog.text


def test_an_address_without_a_scheduler_is_refused(surprise, monkeypatch):
    monkeypatch.setattr("surprisecli.parallel.cluster._CONNECT_SECONDS", 0.3)
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        nowhere = f"tcp://127.0.0.1:{unused.getsockname()[1]}"
        assert_refused(surprise("video", "a.mp4", "--scheduler", nowhere), 2, nowhere, "no Dask")
