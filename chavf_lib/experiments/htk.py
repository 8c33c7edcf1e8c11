"""A recipe's features, the transcripts and the folds as files for HTK. See docs/commands.md."""

import re
import struct
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

import numpy as np
from tqdm import tqdm

from chavf_lib.errors import ChavfError, RecordingError
from chavf_lib.experiments.experiment import Experiment
from chavf_lib.experiments.result import Result
from chavf_lib.features import HMM_RATE, to_hmm_rate
from chavf_lib.locations import scratch_for
from chavf_lib.recognition import Recipe

USER = 9  # HTK's kind for features of one's own
MOST_VALUES = 1250  # a frame; HTK takes a longer vector for a damaged header
TICKS = 10_000_000  # a second


def export(experiment: Experiment, recipe: Recipe | str, out: Path) -> Result:
    """Write a new folder `out`, which appears only when it is whole, and give chavf's own result on it.

    Each fold has its own features, since selection and LDA must not be fitted to its test clips.
    """
    if out.exists() and (not out.is_dir() or any(out.iterdir())):
        raise ChavfError(f"{out} exists and is not an empty folder, so it is left alone: choose another name")
    [result], clips = experiment.evaluate([recipe]), experiment.prepared.clips
    stems = {c.name: _stem(number, c.name) for number, c in enumerate(clips, 1)}
    with scratch_for(out / "said.mlf") as scratch:
        (draft := scratch / "htk").mkdir()
        write_mlf(draft / "said.mlf", {stems[c.name]: c.words for c in clips}, "lab")
        write_mlf(draft / "read.mlf", {stems[t.utterance.name]: t.hypothesis for t in result.trials}, "rec")
        _write_lines(draft / "words.list", map(_label, sorted(experiment.corpus.grammar.words)))
        for number, fold in enumerate(tqdm(experiment.folds, "Writing folds", leave=False), 1):
            (draft / f"fold{number}").mkdir()
            reader = experiment.train(recipe, fold.train)
            for side, members in fold._asdict().items():
                files = []
                for clip in members:
                    try:
                        track = to_hmm_rate(reader.front_end_.transform(clip), reader.front_end_.rate)
                    except RecordingError:  # audio features of a clip without sound
                        continue
                    files.append(f"fold{number}/{stems[clip.name]}.htk")
                    write_features(draft / files[-1], track)
                _write_lines(draft / f"fold{number}.{side}.scp", files)
        out.parent.mkdir(parents=True, exist_ok=True)
        if out.exists():  # it is empty, and may be the current folder
            for path in draft.iterdir():
                path.rename(out / path.name)
        else:
            draft.rename(out)
    return result


def write_features(path: Path, features: np.ndarray, rate: float = HMM_RATE) -> None:
    """Write (T, D) features as an HTK file of kind USER: a 12-byte header, and big-endian floats."""
    frames, size = features.shape
    if size > MOST_VALUES:
        raise ChavfError(
            f"HTK refuses vectors of more than {MOST_VALUES:,} values, and these have {size:,}: "
            "export a recipe that reduces its features, such as chavf"
        )
    with path.open("xb") as file:
        file.write(struct.pack(">iihh", frames, round(TICKS / rate), 4 * size, USER))
        file.write(features.astype(">f4").tobytes())


def write_mlf(path: Path, transcripts: Mapping[str, Sequence[str]], ending: str) -> None:
    """Write a master label file, with the words of each stem."""
    entries = ([f'"*/{stem}.{ending}"', *map(_label, words), "."] for stem, words in transcripts.items())
    _write_lines(path, ["#!MLF!#", *(line for entry in entries for line in entry)])


def _stem(number: int, name: str) -> str:
    """HTK finds a file's labels by its bare name, which must be unique and hold no space or pattern."""
    plain = re.findall(r"[A-Za-z0-9]+", re.sub(r"\.\w{3,4}$", "", name))
    return "_".join([f"u{number:05}", *plain])[:80]


def _label(word: str) -> str:
    """A phrase is one label. Without quotes, HTK would take a leading digit for a time."""
    label = "_".join(word.split())
    return label if label[0].isalpha() else f'"{label}"'


def _write_lines(path: Path, lines: Iterable[str]) -> None:
    with path.open("x", encoding="utf-8", newline="\n") as file:
        file.writelines(f"{line}\n" for line in lines)
