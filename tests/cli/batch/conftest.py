"""Fixtures of the batch tests."""

from pathlib import Path

import pytest

ROOT = str(Path(__file__).parents[3])


@pytest.fixture(autouse=True)
def _in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PYTHONPATH", ROOT)  # Workers import the test job.
