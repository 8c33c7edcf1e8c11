"""Making the rows of a `corpus.csv` for a long take, from the texts that were said in it."""

from itertools import islice, takewhile
from pathlib import Path

from chavf_lib.corpora.spans import read_lines
from chavf_lib.corpora.spreadsheets import as_text
from chavf_lib.corpora.text import words_of
from chavf_lib.errors import ChavfError, RecordingError
from chavf_lib.mouth import find_mouth, open_frames, resize_mouth
from chavf_lib.mouth.clips import FRAME_RATE, is_array
from chavf_lib.mouth.endpoints import heard_utterances, seen_utterances
from chavf_lib.mouth.losses import MAX_SECONDS, MAX_TAKE
from chavf_lib.mouth.take_mouth import TakeMouth, shows_face
from chavf_lib.mouth.takes import Soundtrack, Span


def read_prompts(path: Path) -> list[str]:
    """Read a text from each line of a file that is not blank."""
    lines = {number: line for number, line in enumerate(read_lines(path), 1) if line}
    if not lines:
        raise ChavfError(f"{path} is empty: write what is said in each utterance on a line of its own")
    if wordless := [number for number, line in lines.items() if not words_of(line)]:
        raise ChavfError(f"{path}, line {wordless[0]} has no words")
    return list(lines.values())


def split_take(
    path: Path,
    prompts: list[str],
    *,
    lips: bool = False,
    pause: float | None = None,
    rate: float | None = None,
) -> tuple[list[dict[str, str]], list[str]]:
    """Find the utterances of a take, and pair them with the prompts.

    Parameters
    ----------
    path : Path
        A video file, a folder of numbered images or an array, of up to an hour.
    prompts : list of str
        What is said, in order.
    lips : bool
        Go by the lips, even where there is speech in the sound.
    pause : float, optional
        The seconds of a pause that ends an utterance. By default it depends on the take's usual pause.
    rate : float, optional
        Frames a second of a folder or an array; by default 25.

    Returns
    -------
    rows : list of dict
        The cells of each utterance by their columns, but for the video and the speaker.
    notes : list of str
        What the user should know of the take.

    Raises
    ------
    RecordingError
        If the take cannot be read, or has another number of utterances than there are prompts.
    """
    frames, spans, notes = open_frames(path, rate or FRAME_RATE, MAX_TAKE), [], []
    is_video = not path.is_dir() and not is_array(path)
    if rate and is_video:
        raise RecordingError("a video file has a rate of its own, so it takes no --rate")
    start = takewhile(lambda frame: frame[0] < MAX_SECONDS, frames)
    if cropped := not shows_face(islice(start, 0, None, 3)):
        notes.append("no face was found in its first minute, so it is taken to show only the mouth")
    if is_video and not lips:
        try:
            spans = heard_utterances(Soundtrack(path), pause)
        except RecordingError as error:
            notes.append(f"its sound is not used: {error}")
    source = "sound" if spans else "lips"
    if not spans:
        take = TakeMouth(frames, resize_mouth if cropped else find_mouth)
        spans, notes = seen_utterances(take.times, take.movement, pause), [*notes, *take.notes]
    if len(spans) != len(prompts):
        raise RecordingError("; ".join([_mismatch(spans, len(prompts), source), *notes]))
    shared = {"cropped": "yes" if cropped else "no"} | ({"rate": f"{rate:g}"} if rate else {})
    rows = [
        {"text": as_text(text), "start": f"{span.start:.2f}", "end": f"{span.end:.2f}", **shared}
        for text, span in zip(prompts, spans, strict=True)
    ]
    return rows, [*notes, f"{len(rows)} utterance(s) were found by the {source}: check their times"]


def _mismatch(spans: list[Span], prompts: int, source: str) -> str:
    places = ", ".join(f"{start:.1f}-{end:.1f}" for start, end in spans)
    return (
        f"{len(spans)} utterance(s) were found by the {source}, but there are {prompts} prompt(s), "
        "so no rows are written. Correct the prompts, or try a "
        f"{'longer' if len(spans) > prompts else 'shorter'} --pause"
        + " or --lips" * (source == "sound")
        + f". They lie at {places} s" * bool(spans)
    )
