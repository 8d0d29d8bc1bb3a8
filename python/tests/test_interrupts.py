"""Ctrl-C in a long call. The thread that sends it runs only if the interpreter is released."""

import os
import signal
import tempfile
import threading
import time
from itertools import repeat
from pathlib import Path

import pytest

import toughnut


def check_blocked_fifo_proof():
    os.mkfifo("proof")
    toughnut.check([[1]], "proof")


def get_threads_and_children():
    tasks = list(Path("/proc/self/task").iterdir())
    return len(tasks), Path("/proc/thread-self/children").read_text()


@pytest.mark.parametrize(
    "call",
    [
        lambda: toughnut.encode("pigeons:800"),
        lambda: toughnut.count("tour:12"),
        lambda: toughnut.certify("mchess:30", solver="cadical"),
        lambda: toughnut.certify(repeat([], 10**9)),
        check_blocked_fifo_proof,
    ],
)
def test_interrupt_leaks_no_threads_processes_or_files(call, tmp_path, monkeypatch):
    scratch = tmp_path / "scratch"
    scratch.mkdir()
    monkeypatch.setenv("TMPDIR", str(scratch))
    monkeypatch.setattr(tempfile, "tempdir", None)
    # A shell has its background jobs ignore the signal.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    initial_state = get_threads_and_children()
    timer = threading.Timer(0.5, os.kill, [os.getpid(), signal.SIGINT])
    timer.start()
    try:
        with pytest.raises(KeyboardInterrupt):
            call()
    finally:
        timer.cancel()
    deadline = time.monotonic() + 10
    while get_threads_and_children() != initial_state and time.monotonic() < deadline:
        time.sleep(0.01)
    assert get_threads_and_children() == initial_state
    assert not list(scratch.iterdir())
