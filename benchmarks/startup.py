"""How soon commands answer, with and without compiled kernels: python benchmarks/startup.py MODEL VIDEO"""

import os
import subprocess
import sys
import tempfile
import time


def seconds(*arguments: object, **variables: str) -> float:
    began, command = time.perf_counter(), [sys.executable, "-m", "chavf_lib", *arguments]
    subprocess.run(command, env=os.environ | variables, check=True, capture_output=True)
    return time.perf_counter() - began


model, video = sys.argv[1:] or sys.exit(__doc__)
print(f"--help: {min(seconds('--help') for _ in range(3)):.2f} s")
for command in (
    ["transcribe", "--model", model, video],
    ["evaluate", "--recipe", "chavf", "--profile", "smoke"],
):
    with tempfile.TemporaryDirectory() as kernels, tempfile.TemporaryDirectory() as cache:
        first, *later = (
            seconds(*command, NUMBA_CACHE_DIR=kernels, CHAVF_CACHE=f"{cache}/{run}") for run in range(3)
        )
    print(f"{command[0]}: {first:.2f} s when it must compile, then {min(later):.2f} s")
