"""Mouth crops against decoding alone: python benchmarks/mouths.py VIDEO..."""

import sys

import av
from race import race

from chavf_lib.mouth import read_mouth


def decode(path: str) -> int:
    with av.open(path) as container:
        container.streams.video[0].codec_context.thread_count = 1
        return sum(1 for _ in container.decode(video=0))


def decode_to_gray(path: str) -> None:
    with av.open(path) as container:
        container.streams.video[0].codec_context.thread_count = 1
        for frame in container.decode(video=0):
            frame.to_ndarray(format="gray")


paths = sys.argv[1:] or sys.exit(__doc__)
rivals = {
    "PyAV, decoding only": decode,
    "PyAV, to gray arrays": decode_to_gray,
    "chavf, to crops": read_mouth,
}
runs = {name: lambda run=run: list(map(run, paths)) for name, run in rivals.items()}
race(f"{len(paths)} video(s)", runs, sum(map(decode, paths)), rounds=5)
