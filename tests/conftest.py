"""Settings and fixtures for all tests."""

import pytest
from click.testing import CliRunner
from hypothesis import settings

from surprisecli.cli import cli

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=30, database=None)
settings.load_profile("seeded")


@pytest.fixture
def surprise(tmp_path, monkeypatch):
    """Run the command in this process, in an empty folder. A traceback fails the test."""
    monkeypatch.chdir(tmp_path)

    def run(*arguments, input=None):
        return CliRunner().invoke(cli, list(map(str, arguments)), input, catch_exceptions=False)

    return run
