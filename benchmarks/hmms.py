"""Training and decoding against Kaldi, with the same HMMs and features: python benchmarks/hmms.py

Needs Kaldi's programs on the PATH. The HMMs are those of `chavf` on GRID, with 9 Gaussians in each state and
50 dimensions. Kaldi's times leave out building its graphs, and what each program takes to start.
"""

import tempfile
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from itertools import cycle, islice
from pathlib import Path

import kaldi
import numpy as np
from inputs import grid
from race import options, report, timed

from chavf_lib import hmm
from chavf_lib.hmm.grammar import expand, expand_transcript
from chavf_lib.recognition import count_errors

BEAMS = (30, 60, 90, 120, 160, 200, 300, 400)
TOLERANCE = 0.25  # points of word accuracy
PENALTY = 45  # nats a word, in the free loop


def kaldi_seconds(folder: Path, line: str) -> float:
    """Of a command on the archive FEATURES, less the same on a single frame."""
    whole, start = (line.replace("FEATURES", f"ark:{name}") for name in ("features", "frame"))
    idle = min(kaldi.run(folder, start, check=False) for _ in range(2))
    return kaldi.run(folder, whole) - idle


def best_of_three(run):
    return min((timed(run) for _ in range(3)), key=lambda outcome: outcome[0])


def training(
    folder: Path, start: hmm.Training, tracks: list[np.ndarray], references: Sequence[Sequence[str]]
) -> None:
    graphs = (kaldi.transducer(expand_transcript(start.hmms, words), []) for words in references)
    text = "".join(f"u{index:05} \n{graph}\n" for index, graph in enumerate(graphs))
    (folder / "graphs.txt").write_text(text)
    kaldi.run(folder, "fstcopy ark:graphs.txt ark:graphs")
    # The beams are those of Kaldi's own recipes, at their usual acoustic scale of 0.1.
    scales = "--transition-scale=0 --self-loop-scale=0 --acoustic-scale=1 --beam=100 --retry-beam=400"
    theirs = kaldi_seconds(folder, f"gmm-align-compiled {scales} model ark:graphs FEATURES ark:paths")
    theirs += kaldi_seconds(folder, "gmm-acc-stats-ali model FEATURES ark:paths sums")
    kaldi.run(folder, "copy-int-vector ark:paths ark,t:paths.txt")
    paths = kaldi.read_numbers(folder / "paths.txt")
    alike = [(p - 1) // 2 == hmm.align(start.hmms, tracks[i], references[i]).states for i, p in paths.items()]
    same = np.concatenate(alike).mean()
    assert same > 0.99
    ours, _ = best_of_three(partial(hmm.reestimate, start, tracks, references))
    times = {"chavf, Baum-Welch": ours, "Kaldi, Viterbi with a beam": theirs}
    report(f"A training pass: {same:.2%} of the frames aligned alike", times, sum(map(len, tracks)))


def decoding(
    folder: Path, hmms: hmm.HmmSet, grammar: hmm.Grammar, tracks: list[np.ndarray], references
) -> None:
    words, penalty = sorted(grammar.words), PENALTY * grammar.loops
    (folder / "graph.txt").write_text(kaldi.transducer(expand(hmms, grammar, penalty), words))
    kaldi.run(folder, "fstcompile graph.txt graph")

    def by_kaldi(beam: float) -> tuple[float, list[tuple[str, ...]]]:
        line = f"gmm-decode-faster --acoustic-scale=1 --beam={beam} model graph FEATURES ark,t:words.txt"
        seconds, found = kaldi_seconds(folder, line), kaldi.read_numbers(folder / "words.txt")
        return seconds, [tuple(words[w - 1] for w in found.get(i, ())) for i in range(len(tracks))]

    def accuracy(hypotheses: list[tuple[str, ...]]) -> float:
        return (
            100
            * sum(errors.credit for errors in map(count_errors, references, hypotheses))
            / sum(map(len, references))
        )

    def by_chavf(beam: float | None) -> tuple[float, list[tuple[str, ...]]]:
        return best_of_three(
            lambda: [hmm.decode(hmms, t, grammar, penalty=penalty, beam=beam).words for t in tracks]
        )

    (ours, exact), (theirs, hypotheses) = by_chavf(None), by_kaldi(1e9)
    assert hypotheses == exact
    title, frames = "a free loop of words" if grammar.loops else "GRID's grammar", sum(map(len, tracks))
    report(
        f"Exact decoding of {title}: the same words, {accuracy(exact):.1f}%",
        {"chavf": ours, "Kaldi": theirs},
        frames,
    )
    times = {}
    for name, search in ("chavf", by_chavf), ("Kaldi", by_kaldi):
        for beam in BEAMS:
            seconds, hypotheses = search(beam)
            if accuracy(hypotheses) > accuracy(exact) - TOLERANCE:
                break
        times[f"{name}, beam {beam} ({accuracy(hypotheses):.1f}%)"] = seconds
    report(f"The narrowest beam that loses under {TOLERANCE} points", times, frames)


def main() -> None:
    given = options(__doc__)
    experiment = grid(given.root)
    fold = experiment.folds[0]
    reader = experiment.train("chavf", fold.train)
    recogniser = reader.recogniser_
    seen, unseen = ([(recogniser.observe(reader.track(clip)), clip.words) for clip in side] for side in fold)
    tracks, references = zip(*seen, strict=True)
    start = hmm.from_labels(
        recogniser.hmms_.units, tracks, [hmm.align(recogniser.hmms_, *one).states for one in seen]
    )
    start = hmm.split(replace(start, hmms=recogniser.hmms_, frames=np.full(len(start.frames), 1e6)), 9)
    start = hmm.train(start, tracks, references, passes=2)

    for frames in given.frames:
        print(f"\n{frames} frames, {len(start.frames)} states")
        for side in seen, unseen:
            tracks, references = zip(*islice(cycle(side), frames // len(side[0][0])), strict=True)
            with tempfile.TemporaryDirectory() as name:
                kaldi.write_model(folder := Path(name), start.hmms)
                kaldi.write_features(folder / "features", tracks)
                kaldi.write_features(folder / "frame", [tracks[0][:1]])
                if side is seen:
                    training(folder, start, tracks, references)
                    continue
                for grammar in hmm.Grammar.loop(reader.grammar_.words), reader.grammar_:
                    decoding(folder, start.hmms, grammar, tracks, references)


if __name__ == "__main__":
    main()
