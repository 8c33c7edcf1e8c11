"""The `--config` file, which docs/data.md describes."""

from collections import Counter
from pathlib import Path
from typing import Any

import yaml

from chavf_lib.checks import one_of, whole_number
from chavf_lib.errors import ChavfError
from chavf_lib.mouth.depth.cameras import Camera, StereoRig

KEYS = ("speakers", "folds", "icp", "calibration", "transcripts", "lexicon", "boxes")
CALIBRATION_KEYS = ("focal", "baseline", "size", "centre", "disparities", "uniqueness")
SWITCH = {"true": True, "false": False, "yes": True, "no": False, "on": True, "off": False}


class _Loader(yaml.BaseLoader):
    """Keeps every value as typed, since a speaker 1_1216 or 007 is no number, and refuses a repeated key."""

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict:
        mapping = super().construct_mapping(node, deep)
        for key, count in Counter(key.value for key, _ in node.value).items():
            if count > 1:
                raise ChavfError(f"{key} is given twice")
        return mapping


def read_config(path: Path) -> dict[str, Any]:
    """Keyword arguments for `load_corpus`, and `folds`."""
    try:
        typed = _mapping("the file", yaml.load(path.read_bytes(), _Loader) or {}, KEYS)
        return {key: _setting(key, value, path.parent) for key, value in typed.items()}
    except yaml.MarkedYAMLError as error:
        mark = error.context_mark or error.problem_mark
        place = f"{path}, line {mark.line + 1}" if mark else path
        raise ChavfError(
            f"{place}: {error.problem}. Write 'key: value' with plain spaces, and indent with spaces"
        ) from error
    except yaml.YAMLError as error:
        raise ChavfError(f"{path} cannot be read: save it as plain text in UTF-8") from error
    except ChavfError as error:
        raise ChavfError(f"{path}: {error}") from error


def _setting(key: str, value: object, folder: Path) -> object:
    match key:
        case "speakers":
            return _items(key, value)
        case "folds":
            return whole_number(key, _numbers(key, value), 2)
        case "icp":
            return SWITCH[one_of(key, str(value).lower(), SWITCH)]
        case "transcripts" | "lexicon" | "boxes":
            if not value or not isinstance(value, str):
                raise ChavfError(f"{key} needs the name of one file, not {value!r}")
            return folder / Path(value).expanduser()
        case _:
            return _rig(
                {name: _numbers(name, item) for name, item in _mapping(key, value, CALIBRATION_KEYS).items()}
            )


def _rig(numbers: dict[str, Any]) -> StereoRig:
    """What is not given is as in Sui et al.'s Bumblebee2; only the focal length must be."""
    if "focal" not in numbers:
        raise ChavfError("calibration needs focal, the focal length in pixels")
    camera = Camera(numbers.pop("focal"), (0, 0), numbers.pop("size", (640, 480)))
    middle = tuple((side - 1) / 2 for side in camera.size)
    return StereoRig(
        Camera(camera.focal, numbers.pop("centre", middle), camera.size), **{"baseline": 120, **numbers}
    )


def _mapping(name: str, value: object, keys: tuple[str, ...]) -> dict[str, object]:
    if not isinstance(value, dict):
        raise ChavfError(f"{name} must hold lines of the form 'key: value'")
    return {one_of(f"a key of {name}", key, keys): item for key, item in value.items()}


def _items(name: str, value: object) -> list[str]:
    items = value.replace(",", " ").split() if isinstance(value, str) else value
    if not items or not isinstance(items, list) or not all(isinstance(item, str) for item in items):
        raise ChavfError(f"{name} needs a value or a list of values, not {value!r}")
    return items


def _numbers(name: str, value: object) -> float | tuple[float, ...]:
    try:
        numbers = [int(n) if n.is_integer() else n for n in map(float, _items(name, value))]
    except ValueError:
        raise ChavfError(f"{name} must be given in numbers, not as {value!r}") from None
    return numbers[0] if len(numbers) == 1 else tuple(numbers)
