"""Mouth crops against decoding alone, and faces against OpenCV: python benchmarks/mouths.py VIDEO..."""

import sys

import av
import cv2
from race import race

from chavf_lib.mouth import VideoFile, read_mouth
from chavf_lib.mouth.haar import CASCADE, GROWTH, NEIGHBOURS, find_boxes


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

images, opencv = [next(iter(VideoFile(path)))[1] for path in paths], cv2.CascadeClassifier(str(CASCADE))
for share in 3, 8:
    least = min(images[0].shape) // share
    searches = {
        "chavf": lambda image, least=least: find_boxes(image, least, max(image.shape)),
        "OpenCV": lambda image, least=least: opencv.detectMultiScale(
            image, GROWTH, NEIGHBOURS, 0, [least] * 2
        ),
    }
    ours, theirs = ([sorted(map(list, search(image))) for image in images] for search in searches.values())
    assert ours == theirs
    runs = {name: lambda search=search: list(map(search, images)) for name, search in searches.items()}
    race(f"Faces from {least} pixels: the same boxes", runs, len(images))
