"""LBP-TOP and the DCT against their peers, from uint8 crops: python benchmarks/features.py [--root DIR]"""

import argparse
from collections.abc import Callable

import numpy as np
import scipy.fft
from race import race
from skimage.feature import local_binary_pattern

from chavf_lib.corpora import load_corpus
from chavf_lib.features import dct, lbp_top, zigzag

U, V = zigzag(50, 50, 32).T
COSINES = scipy.fft.dct(np.eye(50, dtype=np.float32), axis=0, norm="ortho")
DOWN, ACROSS = COSINES[: U.max() + 1].copy(), COSINES[: V.max() + 1 : 2].T.copy()


def skimage_codes(video: np.ndarray) -> list[np.ndarray]:
    """Only the three planes' codes: the peer is spared the padding and the histograms."""
    planes = (plane for axis in range(3) for plane in np.moveaxis(video, axis, 0))
    return [local_binary_pattern(plane, 8, 3, "nri_uniform") for plane in planes]


def across_first(video: np.ndarray) -> np.ndarray:
    rows = video.astype(np.float32).reshape(-1, 50) @ ACROSS
    return (DOWN @ rows.reshape(len(video), 50, -1))[:, U, V // 2]


def down_first(video: np.ndarray) -> np.ndarray:
    columns = DOWN @ video.astype(np.float32)
    return (columns.reshape(-1, 50) @ ACROSS).reshape(len(video), len(DOWN), -1)[:, U, V // 2]


def scipy_dct(video: np.ndarray) -> np.ndarray:
    return scipy.fft.dctn(video.astype(np.float32), axes=(1, 2), norm="ortho")[:, U, V]


def on_each(function: Callable[[np.ndarray], object], videos: list[np.ndarray]) -> Callable[[], object]:
    return lambda: [function(video) for video in videos]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--corpus", default="grid")
    parser.add_argument("--root")
    options = parser.parse_args()
    utterances = load_corpus(options.corpus, options.root).utterances
    clips = [utterance.recording.mouth().gray for utterance in utterances[:: len(utterances) // 12 or 1]]
    frames = sum(map(len, clips))

    peers = {"matmul, across first": across_first, "matmul, down first": down_first, "scipy.fft": scipy_dct}
    for peer in peers.values():
        np.testing.assert_allclose(dct(clips[0]), peer(clips[0]), atol=0.02)
    for title, videos in (f"{len(clips)} clips", clips), ("one long video", [np.concatenate(clips)]):
        rivals = {"chavf": lbp_top, "scikit-image": skimage_codes}
        race(f"LBP-TOP, {title}", {name: on_each(f, videos) for name, f in rivals.items()}, frames)
        rivals = {"chavf": dct, **peers}
        race(f"DCT, {title}", {name: on_each(f, videos) for name, f in rivals.items()}, frames, rounds=50)


if __name__ == "__main__":
    main()
