"""chavf's HMMs, graphs and features as files for Kaldi, and running its programs.

Each state is a Kaldi phone of one state, so state s has the transitions 2 s + 1 (stay) and 2 s + 2 (leave).
"""

import struct
import subprocess
import time
from collections.abc import Iterable, Sequence
from pathlib import Path

import numpy as np
from race import ONE_THREAD

from chavf_lib.hmm import HmmSet
from chavf_lib.hmm.grammar import Graph


def run(folder: Path, line: str, check: bool = True) -> float:
    """The seconds that a command takes."""
    began = time.perf_counter()
    subprocess.run(line.split(), cwd=folder, env=ONE_THREAD, check=check, capture_output=True)
    return time.perf_counter() - began


def write_model(folder: Path, hmms: HmmSet) -> None:
    count, _, size = hmms.means.shape
    phones = range(1, count + 1)
    lines = [
        f"<TransitionModel> <Topology> <TopologyEntry> <ForPhones> {_spaced(phones)} </ForPhones>",
        "<State> 0 <PdfClass> 0 <Transition> 0 0.5 <Transition> 1 0.5 </State> <State> 1 </State>",
        f"</TopologyEntry> </Topology> <Triples> {count}",
        *(f"{phone} 0 {phone - 1}" for phone in phones),
        f"</Triples> <LogProbs> [ 0 {_spaced(np.log(np.c_[hmms.stay, 1 - hmms.stay]).ravel())} ] </LogProbs>",
        f"</TransitionModel> <DIMENSION> {size} <NUMPDFS> {count}",
    ]
    for weights, means, variances in zip(hmms.weights, hmms.means, hmms.variances, strict=True):
        lines += [f"<DiagGMM> <WEIGHTS> [ {_spaced(weights)} ]", "<MEANS_INVVARS> ["]
        lines += [
            *map(_spaced, means / variances),
            "] <INV_VARS> [",
            *map(_spaced, 1 / variances),
            "] </DiagGMM>",
        ]
    (folder / "model.txt").write_text("\n".join(lines) + "\n")
    run(folder, "gmm-copy model.txt model")


def write_features(path: Path, tracks: Sequence[np.ndarray]) -> None:
    with path.open("wb") as file:
        for index, track in enumerate(tracks):
            file.write(b"u%05d \0BFM " % index + struct.pack("<bibi", 4, len(track), 4, track.shape[1]))
            file.write(track.astype("<f4").tobytes())


def transducer(graph: Graph, words: Sequence[str]) -> str:
    """In OpenFst's text form. Word w is the output 1 + words.index(w)."""
    net, arcs = graph.network, []
    base = max(net.source.max(), net.target.max()) + 1
    for link in np.argsort(net.source, kind="stable"):  # the first arc must leave the start
        unit, last = graph.units[link], net.first[link + 1] - 1
        word = 1 + words.index(unit) if unit in words else 0
        arcs.append((net.source[link], base + net.first[link], 0, word, -net.weight[link]))
        for node in range(net.first[link], last + 1):
            state, onward = (
                graph.states[net.column[node]],
                net.target[link] if node == last else base + node + 1,
            )
            arcs.append((base + node, base + node, 2 * state + 1, 0, -net.log_stay[node]))
            arcs.append((base + node, onward, 2 * state + 2, 0, -net.log_leave[node]))
    return "\n".join([*map(_spaced, arcs), str(net.end)]) + "\n"


def read_numbers(path: Path) -> dict[int, np.ndarray]:
    """A text archive of words or transitions, by the index of the utterance."""
    rows = (line.split() for line in path.read_text().splitlines())
    return {int(key[1:]): np.array(values, int) for key, *values in rows}


def _spaced(values: Iterable[object]) -> str:
    return " ".join(map(str, values))
