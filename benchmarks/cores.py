"""A command on one core and on two, from an empty cache: python benchmarks/cores.py evaluate --recipe ..."""

import os
import subprocess
import sys
import tempfile
import time


def run(jobs: int) -> tuple[float, bytes]:
    command = [sys.executable, "-m", "chavf_lib", *sys.argv[1:], "--jobs", str(jobs)]
    with tempfile.TemporaryDirectory() as cache:
        began = time.perf_counter()
        done = subprocess.run(
            command, env=os.environ | {"CHAVF_CACHE": cache}, check=True, capture_output=True
        )
        return time.perf_counter() - began, done.stdout


if not sys.argv[1:]:
    sys.exit(__doc__)
(one, alone), (two, together) = run(1), run(2)
assert alone == together
print(f"{one:.0f} s on one core, {two:.0f} s on two: {one / two:.2f}x")
