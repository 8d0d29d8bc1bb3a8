"""The build backend: maturin's, after building the `toughnut` program that the wheel bundles.

Maturin packs a module or a program, never both. The program runs each built-in solver, and a
Python script in its place would add the interpreter's start to every measured time.
"""

import json
import os
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Mapping
from pathlib import Path

import maturin  # type: ignore

# The same paths are under `include` in pyproject.toml.
PROGRAM = Path("toughnut/bin/toughnut")
NOTICES = Path("toughnut/third-party")

Settings = Mapping[str, str] | None

os.environ["MATURIN_NO_MISSING_BUILD_BACKEND_WARNING"] = "1"
# Without Cargo, maturin then says where to get it.
os.environ["MATURIN_NO_INSTALL_RUST"] = "1"

prepare_metadata_for_build_wheel = maturin.prepare_metadata_for_build_wheel


class UnsupportedOperation(Exception):
    """The PEP 517 signal that there is no source distribution."""


def build_program(settings: Settings) -> dict[str, list[str]]:
    """Puts the program in the package, and returns maturin settings with the same flags."""
    flags = ["--locked", "--profile", (settings or {}).get("profile", "release")]
    # With both packages named, the features are the module's, so each crate is compiled once.
    targets = ["--package", "toughnut", "--package", "toughnut-python", "--bin", "toughnut"]
    command = ["cargo", "build", "--message-format=json-render-diagnostics", *flags, *targets]
    messages = map(json.loads, subprocess.check_output(command).splitlines())
    [executable] = [message["executable"] for message in messages if message.get("executable")]
    PROGRAM.parent.mkdir(exist_ok=True)
    # An editable install may be running the old one, which then cannot be written to.
    PROGRAM.unlink(missing_ok=True)
    shutil.copy(executable, PROGRAM)
    return {"maturin.build-args": [*flags, *maturin.get_maturin_pep517_args(settings)]}


def add_manylinux_tag(wheel: Path) -> Path:
    """Tags the wheel with the oldest glibc that it runs on. Maturin would examine the module but
    not the program, which may need a newer one."""
    directory = wheel.with_name("tagged")
    subprocess.check_call([sys.executable, "-m", "auditwheel", "repair", "-w", directory, wheel])
    [tagged_wheel] = directory.iterdir()
    return tagged_wheel


def build_wheel(
    wheel_directory: str, config_settings: Settings = None, metadata_directory: str | None = None
) -> str:
    settings = build_program(config_settings)
    shutil.rmtree(NOTICES, ignore_errors=True)
    subprocess.check_call(["../scripts/notices.sh", NOTICES])
    if sys.platform != "linux":
        return str(maturin.build_wheel(wheel_directory, settings, metadata_directory))
    with tempfile.TemporaryDirectory() as directory:
        raw_wheel = Path(directory, maturin.build_wheel(directory, settings, metadata_directory))
        return Path(shutil.copy(add_manylinux_tag(raw_wheel), wheel_directory)).name


def build_editable(
    wheel_directory: str, config_settings: Settings = None, metadata_directory: str | None = None
) -> str:
    settings = build_program(config_settings)
    return str(maturin.build_editable(wheel_directory, settings, metadata_directory))


def build_sdist(sdist_directory: str, config_settings: Settings = None) -> str:
    raise UnsupportedOperation("toughnut builds from its repository; ask for a wheel only")
