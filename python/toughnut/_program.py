"""The `toughnut` program bundled in the wheel."""

import os
from collections.abc import Callable
from pathlib import Path
from subprocess import DEVNULL, PIPE, CompletedProcess, Popen
from tempfile import TemporaryFile

from ._native import Error

_EXECUTABLE = Path(__file__).absolute().with_name("bin") / "toughnut"


def get_program_path() -> Path:
    if not os.access(_EXECUTABLE, os.X_OK):
        raise Error(f"cannot run {_EXECUTABLE}; build the package with pip, not with maturin alone")
    return _EXECUTABLE


def run_program(
    *arguments: str, on_line: Callable[[bytes], bytes | None] | None = None
) -> CompletedProcess[bytes]:
    """Unlike `subprocess.run`, this leaves no process behind after Ctrl-C, not even a zombie.

    `on_line` gets each line of standard output. If it returns a reply, that goes to standard input
    and the line is dropped.
    """
    command, stdin = [str(get_program_path()), *arguments], PIPE if on_line else DEVNULL
    lines = []
    with (
        TemporaryFile() as stderr_file,
        Popen(command, stdin=stdin, stdout=PIPE, stderr=stderr_file) as child,
    ):
        try:
            for line in child.stdout or ():
                if on_line and child.stdin and (reply := on_line(line)):
                    child.stdin.write(reply + b"\n")
                    child.stdin.flush()
                else:
                    lines.append(line)
            child.wait()
        finally:
            child.kill()
            child.wait()
        stderr_file.seek(0)
        return CompletedProcess(command, child.returncode, b"".join(lines), stderr_file.read())
