"""The rates behind the `paper` profile's estimate: python benchmarks/paper_cost.py

Typical fits of Fig. 7, which are most of that run, on one fold of the paper's size and one core.
"""

import os
import tempfile
import time
from dataclasses import replace
from pathlib import Path

from chavf_lib.corpora import load_corpus
from chavf_lib.corpora.simulator import RIG
from chavf_lib.corpora.simulator.films import write_austalk
from chavf_lib.experiments import PROFILES, Branch, Experiment, Recipe
from chavf_lib.features import dynamic_dct, lbp_top
from chavf_lib.reduction import MutualInfoSelector

with tempfile.TemporaryDirectory() as folder:
    os.environ["CHAVF_CACHE"] = folder
    profile = replace(PROFILES["paper"], first_fold_only=True)
    experiment = Experiment(load_corpus(simulated_speakers=profile.simulated_speakers), profile)
    trained = len(experiment.folds[0].train)
    for feature, size in (dynamic_dct, 50), (lbp_top, 160):
        # The first fit does the work that a whole curve shares.
        for k in 5, size:
            before, began = set(Path(folder).rglob("*.pickle")), time.process_time()
            experiment.evaluate(
                [Recipe("", [Branch(feature, [MutualInfoSelector("mmi", k)])], modality="gray")]
            )
        seconds = time.process_time() - began
        stored = sum(path.stat().st_size for path in set(Path(folder).rglob("*.pickle")) - before)
        print(
            f"{feature.__name__}, {size} dimensions: {seconds / trained:.4f} s and "
            f"{stored / 1000 / trained:.1f} kB for each of {trained} training utterances"
        )

    write_austalk(Path(folder, "stereo"), [0], [1])
    [utterance] = load_corpus("austalk", Path(folder, "stereo"), calibration=RIG).utterances
    utterance.recording.mouth()  # which loads the kernels
    began = time.process_time()
    utterance.recording.mouth()
    print(f"a stereo recording: {time.process_time() - began:.1f} s")
