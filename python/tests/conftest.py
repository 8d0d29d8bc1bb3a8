"""The tests use the installed package, each in its own directory."""

import subprocess
import sys
from pathlib import Path

import pytest


@pytest.fixture(autouse=True)
def use_empty_directory(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    # No toughnut is on this path.
    monkeypatch.setenv("PATH", "/bin")


@pytest.fixture
def run():
    """Runs the environment's `toughnut` command, and returns its output."""

    def run(*arguments, status=0):
        command = [Path(sys.executable).with_name("toughnut"), *arguments]
        process = subprocess.run(command, capture_output=True, text=True, check=False)
        assert process.returncode == status, process.stderr
        return process.stdout

    return run
