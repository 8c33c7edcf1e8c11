"""The `--config` file, which docs/data.md describes."""

from pathlib import Path
from typing import Any

from chavf_lib.checks import whole_number
from chavf_lib.corpora.typed import items, numbers, settings_in, stereo_rig, switch
from chavf_lib.errors import ChavfError

KEYS = ("speakers", "folds", "icp", "calibration", "transcripts", "lexicon", "boxes")


def read_config(path: Path) -> dict[str, Any]:
    """Keyword arguments for `load_corpus`, and `folds`."""
    with settings_in(path, KEYS) as typed:
        return {key: _setting(key, value, path.parent) for key, value in typed.items()}


def _setting(key: str, value: object, folder: Path) -> object:
    match key:
        case "speakers":
            return items(key, value)
        case "folds":
            return whole_number(key, numbers(key, value), 2)
        case "icp":
            return switch(key, value)
        case "transcripts" | "lexicon" | "boxes":
            if not value or not isinstance(value, str):
                raise ChavfError(f"{key} needs the name of one file, not {value!r}")
            return folder / Path(value).expanduser()
        case _:
            return stereo_rig(value)
