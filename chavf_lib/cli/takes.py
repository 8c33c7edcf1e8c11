"""The commands that read a user's video files: `transcribe` and `split`."""

import csv
import io
import json
from argparse import Namespace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from chavf_lib import __version__
from chavf_lib.cli.messages import say
from chavf_lib.errors import ChavfError, RecordingError

if TYPE_CHECKING:
    from chavf_lib.recognition.model import Transcript


def transcribe(options: Namespace) -> int:
    from tqdm import tqdm

    from chavf_lib.mouth.clips import frame_rate
    from chavf_lib.recognition import load_model

    form = options.format or ("json" if options.json else "text")
    if options.json and form != "json":
        raise ChavfError(f"--json and --format {form} ask for different things: give one of them")
    if form == "srt" and len(options.videos) > 1:
        raise ChavfError("subtitles belong to one video, so --format srt takes only one")
    model, rate = load_model(options.model), options.rate and frame_rate(options.rate)
    if options.audio and not model.audio:
        raise ChavfError(
            f"{options.model} cannot use --audio, which needs a recipe with HMMs, trained with sound"
        )
    entries: list[dict[str, Any]] = []
    for video in tqdm(options.videos, "Reading lips", leave=False, disable=None, delay=3):
        try:
            found = model.utterances(video, audio=options.audio, cropped=options.cropped, rate=rate)
            entries += [{"path": video, **_entry(one)} for one in found]
            notes = found[0].notes
        except RecordingError as error:
            hint = ": if it shows only the mouth, give --cropped" * (str(error) == "no face was found")
            entries.append({"path": video, "error": f"{error}{hint}"})
            found, notes = [], (f"{error}{hint}",)
        with tqdm.external_write_mode():
            for note in notes:
                say(f"{video}: {note}")
            for number, one in enumerate(found if form != "json" else [], 1):
                print(_subtitle(number, one) if form == "srt" else f"{video}\t{one.text}", flush=True)
    if form == "json":
        print(json.dumps([entry | {"version": __version__} for entry in entries]))
    return int(any("error" in entry for entry in entries))


def _entry(found: "Transcript") -> dict[str, Any]:
    return {
        "text": found.text,
        "start": found.start,
        "end": found.end,
        "words": [word._asdict() for word in found.words],
        "audio_weight": round(found.audio_weight, 3),
        "notes": found.notes,
    }


def _subtitle(number: int, found: "Transcript") -> str:
    start, end = (
        f"{ms // 3_600_000:02}:{ms // 60_000 % 60:02}:{ms // 1000 % 60:02},{ms % 1000:03}"
        for ms in (round(1000 * found.start), round(1000 * found.end))
    )
    return f"{number}\n{start} --> {end}\n{found.text}\n"


def split(options: Namespace) -> None:
    from chavf_lib.corpora.splitting import read_prompts, split_take
    from chavf_lib.corpora.spreadsheets import as_text
    from chavf_lib.corpora.text import words_of
    from chavf_lib.mouth.clips import frame_rate

    if (out := options.out) and (out.exists() or out.suffix.lower() != ".csv" or not out.parent.is_dir()):
        raise ChavfError(
            f"--out must be a .csv file that does not exist yet, in a folder that does, not {out}"
        )
    if options.pause is not None and not 0 < options.pause <= 60:
        raise ChavfError(f"--pause must be over 0 and at most 60 seconds, not {options.pause:g}")
    if not words_of(options.speaker):
        raise ChavfError(f"--speaker must be a name, not {options.speaker!r}")
    prompts, rate = read_prompts(options.prompts), options.rate and frame_rate(options.rate)
    video = Path(options.video).resolve()
    try:
        rows, notes = split_take(video, prompts, lips=options.lips, pause=options.pause, rate=rate)
    except RecordingError as error:
        raise ChavfError(f"{options.video}: {error}") from error
    if out and video.is_relative_to(folder := out.parent.resolve()):
        video = video.relative_to(folder)
    first = {"video": as_text(video.as_posix()), "speaker": as_text(options.speaker)}
    sheet = csv.DictWriter(text := io.StringIO(), [*first, *rows[0]], lineterminator="\n")
    sheet.writeheader()
    sheet.writerows(first | row for row in rows)
    if out:
        with out.open("x", encoding="utf-8-sig") as file:  # Excel needs the mark to read UTF-8.
            file.write(text.getvalue())
    else:
        print(text.getvalue(), end="")
    for note in notes:
        say(f"{options.video}: {note}")
