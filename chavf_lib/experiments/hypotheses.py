"""What a system recognised in each clip, as a CSV file; and the paired comparison of two such files."""

import csv
from pathlib import Path
from typing import NamedTuple

from chavf_lib.checks import one_of
from chavf_lib.corpora import Utterance
from chavf_lib.corpora.spreadsheets import as_text, as_typed, read_sheet
from chavf_lib.corpora.text import words_of
from chavf_lib.errors import ChavfError
from chavf_lib.experiments.result import Result, Trial
from chavf_lib.hmm.transcripts import are_phrases
from chavf_lib.locations import replacing
from chavf_lib.recognition import count_errors

COLUMNS = ("clip", "speaker", "fold", "reference", "hypothesis")


class _Row(NamedTuple):
    line: int
    hypothesis: tuple[str, ...]
    speaker: str
    fold: str
    reference: tuple[str, ...]


def check_destination(path: Path) -> None:
    """Refuse to replace anything but a file of hypotheses."""
    if path.exists():
        with path.open("rb") as file:
            if file.readline(100).strip() not in (",".join(COLUMNS).encode(), b""):
                raise ChavfError(
                    f"{path} exists and was not written by chavf, so it is left alone: choose another name"
                )


def write_hypotheses(result: Result, path: Path) -> None:
    """Write a row for each test clip. Folds are numbered from 1."""
    check_destination(path)
    rows = [
        (
            t.utterance.name,
            t.utterance.speaker,
            str(t.fold + 1),
            " ".join(t.reference),
            " ".join(t.hypothesis),
        )
        for t in result.trials
    ]
    with replacing(path) as draft, draft.open("w", encoding="utf-8", newline="") as file:
        escaped = (map(as_text, row) for row in rows)
        csv.writer(file, lineterminator="\n").writerows([COLUMNS, *escaped])


def read_pair(first: Path, second: Path, part: str | None = None) -> tuple[Result, Result, str]:
    """Read two files of hypotheses on the same clips, and say whether "phrases" or "words" are counted.

    Each needs the columns clip and hypothesis. The reference, the speaker and the fold may come from either.
    """
    a, b = _read(first), _read(second)
    for rows, path, others in (a, second, b), (b, first, a):
        if absent := [clip for clip in rows if clip not in others]:
            raise ChavfError(f"{path} lacks {len(absent)} clip(s) of the other file, such as {absent[0]}")
    for clip, row in a.items():
        if row.reference and b[clip].reference and row.reference != b[clip].reference:
            raise ChavfError(
                f"{first}, line {row.line} and {second}, line {b[clip].line} differ in their reference"
            )
        if not row.reference and not b[clip].reference:
            raise ChavfError(f"{first}, line {row.line}: neither file gives a reference for {clip}")
    references = {clip: a[clip].reference or b[clip].reference for clip in sorted(a)}
    part = one_of(
        "part", part or ("phrases" if are_phrases([*references.values()]) else "words"), ("phrases", "words")
    )
    speakers, folds = (_groups(column, [(first, a), (second, b)]) for column in ("speaker", "fold"))

    def units(words: tuple[str, ...]) -> tuple[str, ...]:
        return (" ".join(words),) if words and part == "phrases" else words

    def result(path: Path, rows: dict[str, _Row]) -> Result:
        trials = []
        for clip, words in references.items():
            pair = units(words), units(rows[clip].hypothesis)
            utterance = Utterance(clip, str(speakers[clip]), words, None)  # type: ignore[arg-type]
            trials.append(Trial(utterance, folds[clip], *pair, count_errors(*pair)))
        return Result(str(path), "", 0, "", trials, {}, [])

    return result(first, a), result(second, b), part


def _read(path: Path) -> dict[str, _Row]:
    rows: dict[str, _Row] = {}
    for line, cells in read_sheet(path, ["clip", "hypothesis"], ["speaker", "fold", "reference"]):
        clip, hypothesis, speaker, fold, reference = map(as_typed, cells)
        if (clip := clip.replace("\\", "/")) in rows or not clip:
            raise ChavfError(
                f"{path}, line {line}: " + (f"{clip} is on an earlier line" if clip else "it names no clip")
            )
        rows[clip] = _Row(line, words_of(hypothesis), " ".join(words_of(speaker)), fold, words_of(reference))
    if not rows:
        raise ChavfError(f"{path} has no rows under its headings")
    return rows


def _groups(column: str, files: list[tuple[Path, dict[str, _Row]]]) -> dict[str, int]:
    """Number the clips' speakers or folds. Two files that both divide the clips must divide them alike."""
    divisions = []
    for path, rows in files:
        numbers: dict[str, int] = {}
        found = {clip: numbers.setdefault(getattr(rows[clip], column), len(numbers)) for clip in sorted(rows)}
        if len(numbers) > 1 and "" in numbers:
            line = next(row.line for row in rows.values() if not getattr(row, column))
            raise ChavfError(f"{path}, line {line}: its {column} is empty, while other rows have one")
        divisions.append(found)
    coarser, finer = sorted(divisions, key=lambda found: max(found.values()))
    if any(coarser.values()) and coarser != finer:
        raise ChavfError(
            f"the files divide the clips into different {column}s: delete that column from one of them"
        )
    return finer
