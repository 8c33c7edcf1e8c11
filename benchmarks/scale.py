"""The CHAVF row, from mouth crops to score: python benchmarks/scale.py [UTTERANCES:JOBS ...]

Each run has 10 folds of simulated digit strings, the `paper` profile's HMMs, and a cache with only the crops.
"""

import multiprocessing
import os
import sys
import tempfile
import time
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import psutil
from joblib.externals.loky import get_reusable_executor

from chavf_lib.corpora import load_corpus
from chavf_lib.experiments import Experiment


def experiment(utterances: int, jobs: int | None = None) -> Experiment:
    corpus = load_corpus(simulated_speakers=162)
    return Experiment(replace(corpus, utterances=corpus.utterances[:utterances]), "paper", jobs=jobs)


def prepare(utterances: int) -> None:
    assert experiment(utterances).prepared.clips
    get_reusable_executor().shutdown()  # or this process would wait minutes for its idle workers


def row(utterances: int, jobs: int) -> None:
    [result] = experiment(utterances, jobs).evaluate(["chavf"])
    print(f"{utterances} utterances, {jobs} job(s): {result.accuracy.value:.2f}% right", end=", ", flush=True)
    get_reusable_executor().shutdown()


def watched(function, *arguments) -> str:
    """Run it in a process of its own, and add up the memory of that and its workers."""
    process, began, peak = (
        multiprocessing.get_context("spawn").Process(target=function, args=arguments),
        time.time(),
        0,
    )
    process.start()
    while process.is_alive():
        with suppress(psutil.Error):
            peak = max(peak, sum(one.memory_info().rss for one in psutil.Process().children(recursive=True)))
        process.join(0.2)
    assert process.exitcode == 0
    return f"{time.time() - began:.0f} s, {peak / 1e9:.2f} GB"


if __name__ == "__main__":
    runs = [tuple(map(int, run.split(":"))) for run in sys.argv[1:] or ["186:1", "186:2", "620:2", "1861:2"]]
    with tempfile.TemporaryDirectory() as folder:
        os.environ["CHAVF_CACHE"] = folder
        watched(prepare, max(runs)[0])
        crops = set(Path(folder).rglob("*.pickle"))
        for run in runs:
            print(watched(row, *run), flush=True)
            for path in set(Path(folder).rglob("*.pickle")) - crops:
                path.unlink()
