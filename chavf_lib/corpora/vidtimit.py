"""VidTIMIT: TIMIT sentences as folders of JPEG frames, with sound. It is the corpus of Ahmad et al."""

import re
from collections import defaultdict
from pathlib import Path

from chavf_lib.corpora.corpus import Listing, Request, Utterance, files_under
from chavf_lib.corpora.recordings.faces import FaceImages
from chavf_lib.corpora.text import words_of
from chavf_lib.errors import ChavfError
from chavf_lib.hmm import Grammar

RATE = 25
SENTENCE = r"s[ix]\d+"  # not sa1 and sa2, which all speakers share, nor the head turns


def read(request: Request) -> Listing:
    """List folders such as fadg0/video/sx3, with their texts from TIMIT's prompts."""
    files = list(files_under(request.root))
    frames: dict[Path, dict[int, Path]] = defaultdict(dict)
    for path in files:
        if re.fullmatch(rf"video/{SENTENCE}/[0-9]+", "/".join([*path.parts[-3:-1], path.stem])):
            frames[path.parent][int(path.stem)] = path
    listed = request.transcripts or next((path for path in files if path.name.lower() == "prompts.txt"), None)
    if frames and listed is None:
        raise ChavfError(f"{request.root} has no sentence texts: put TIMIT's prompts.txt there")
    prompts = _prompts(Path(listed)) if listed else {}

    utterances, rejected = [], {}
    for folder, numbered in frames.items():
        speaker = folder.parents[1]
        name, sound = f"{speaker.name}/{folder.name}", speaker / "audio" / f"{folder.name}.wav"
        if folder.name not in prompts:
            rejected[name] = f"{Path(listed or '').name} does not have its text"
            continue
        recording = FaceImages.numbered(numbered, RATE, sound=sound if sound.exists() else None)
        utterances.append(Utterance(name, speaker.name, prompts[folder.name], recording))
    return Listing(utterances, Grammar.loop(word for u in utterances for word in u.words), rejected)


def _prompts(path: Path) -> dict[str, tuple[str, ...]]:
    """From lines such as `Text of the sentence. (sx3)`."""
    lines = path.read_text("utf-8-sig", errors="replace").lower()
    found = re.findall(rf"^(?!\s*;)(.*\w.*)\(({SENTENCE})\)\s*$", lines, re.M)
    if not found:
        raise ChavfError(f"{path} has no line such as 'Text of the sentence. (sx3)', in UTF-8")
    return {name: words_of(text) for text, name in found}
