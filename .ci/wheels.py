"""Check that a plain install needs no compiler on any supported platform: python .ci/wheels.py

pip takes the newest release of a package even if it has no wheel. So each platform's requirements are
resolved in that way first, and then each chosen release must have a wheel. Needs uv and packaging.
"""

import os
import subprocess
import sys
import tomllib
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from packaging.requirements import Requirement

PROJECT = tomllib.loads((Path(__file__).parents[1] / "pyproject.toml").read_text("utf-8"))["project"]
PYTHONS = "3.11", "3.12", "3.13", "3.14"
# uv's name for it, sys_platform, platform_machine, and the version of macOS
PLATFORMS = [
    ("x86_64-pc-windows-msvc", "win32", "AMD64", 0),
    ("x86_64-manylinux_2_28", "linux", "x86_64", 0),
    ("aarch64-manylinux_2_28", "linux", "aarch64", 0),
    *(("aarch64-apple-darwin", "darwin", "arm64", macos) for macos in (13, 14, 15)),
    *(("x86_64-apple-darwin", "darwin", "x86_64", macos) for macos in (13, 14, 15)),
]
UNSUPPORTED = {("x86_64-apple-darwin", "3.14")}  # numba has no release for it
SHOWN = "av==", "numba==", "numpy==", "opencv"


def requirements(system: str, machine: str, macos: int) -> str:
    """The markers are evaluated here, because uv does not know another platform's `platform_version`."""
    kernel = f"Darwin Kernel Version {macos + 9}.0.0" if macos else ""
    facts = {"sys_platform": system, "platform_machine": machine, "platform_version": kernel}
    wanted = map(Requirement, PROJECT["dependencies"])
    return "\n".join(
        f"{one.name}{one.specifier}" for one in wanted if not one.marker or one.marker.evaluate(facts)
    )


def resolve(wanted: str, target: str, macos: int, python: str, *options: str) -> str:
    command = [sys.executable, "-m", "uv", "pip", "compile", "-", "--quiet", "--no-header", "--no-annotate"]
    command += ["--python-platform", target, "--python-version", python, *options]
    environment = os.environ | {"MACOSX_DEPLOYMENT_TARGET": f"{macos}.0"}
    return subprocess.check_output(command, input=wanted, env=environment, text=True)


def check(python: str, target: str, system: str, machine: str, macos: int) -> bool:
    try:
        pins = resolve(requirements(system, machine, macos), target, macos, python)
        resolve(pins, target, macos, python, "--only-binary", ":all:", "--no-deps")
    except subprocess.CalledProcessError:
        pins = ""
    shown = " ".join(pin for pin in pins.split() if pin.startswith(SHOWN))
    print(f"{target} {macos or ''}".ljust(24), python, shown or "FAILED", flush=True)
    return bool(pins)


cases = [(python, *one) for one in PLATFORMS for python in PYTHONS if (one[0], python) not in UNSUPPORTED]
with ThreadPoolExecutor(4) as threads:
    sys.exit(not all(list(threads.map(lambda case: check(*case), cases))))
