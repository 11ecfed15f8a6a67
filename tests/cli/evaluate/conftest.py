"""A generated study, made once."""

import shutil

import pytest

from tests.metrics.generated import write_clip


@pytest.fixture(scope="session")
def original_study(tmp_path_factory):
    folder = tmp_path_factory.mktemp("study")
    for name, phase in ("a", 0), ("b", 2):
        write_clip(folder / f"{name}.mp4", phase)
    return folder


@pytest.fixture
def study(original_study, tmp_path):
    """A folder `study` with a.mp4, a.csv, b.mp4 and b.csv."""
    return shutil.copytree(original_study, tmp_path / "study")
