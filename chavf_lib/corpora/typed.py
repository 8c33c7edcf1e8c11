"""Settings and texts as users type them."""

import unicodedata
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import yaml

from chavf_lib.checks import one_of
from chavf_lib.errors import ChavfError
from chavf_lib.mouth.depth.cameras import Camera, StereoRig

CALIBRATION_KEYS = ("focal", "baseline", "size", "centre", "disparities", "uniqueness")
APOSTROPHES = str.maketrans(dict.fromkeys("\u2018\u2019\u02bc\u00b4`", "'"))
_SWITCH = {"true": True, "false": False, "yes": True, "no": False, "on": True, "off": False}
_SWITCH |= {"y": True, "n": False, "1": True, "0": False, "x": True}


def words_of(text: str) -> tuple[str, ...]:
    """Lower-case words, in any script. Punctuation parts them, except for an inner apostrophe.

    Examples
    --------
    >>> words_of("I'm SORRY: 'Good-bye!'")
    ("i'm", 'sorry', 'good', 'bye')
    """
    plain = unicodedata.normalize("NFKC", text.translate(APOSTROPHES)).lower()
    kinds = ((sign, unicodedata.category(sign)) for sign in plain)
    kept = "".join(sign if kind[0] in "LMN" or sign == "'" else " " for sign, kind in kinds if kind != "Cf")
    return tuple(filter(None, (word.strip("'") for word in kept.split())))


def switch(name: str, value: object) -> bool:
    return _SWITCH[one_of(name, str(value).lower(), _SWITCH)]


class _Loader(yaml.BaseLoader):
    """Keeps every value as typed, since a speaker 1_1216 or 007 is no number, and refuses a repeated key."""

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict:
        mapping = super().construct_mapping(node, deep)
        for key, count in Counter(key.value for key, _ in node.value).items():
            if count > 1:
                raise ChavfError(f"{key} is given twice")
        return mapping


@contextmanager
def settings_in(path: Path, keys: tuple[str, ...]) -> Iterator[dict[str, object]]:
    """The values of a YAML file, as text. An error in reading or in using them names the file."""
    try:
        yield _mapping("the file", yaml.load(path.read_bytes(), _Loader) or {}, keys)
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


def stereo_rig(typed: object) -> StereoRig:
    """What is not given is as in Sui et al.'s Bumblebee2; only the focal length must be."""
    given: dict[str, Any] = {
        name: numbers(name, item) for name, item in _mapping("calibration", typed, CALIBRATION_KEYS).items()
    }
    if "focal" not in given:
        raise ChavfError("calibration needs focal, the focal length in pixels")
    camera = Camera(given.pop("focal"), (0, 0), given.pop("size", (640, 480)))
    middle = tuple((side - 1) / 2 for side in camera.size)
    return StereoRig(
        Camera(camera.focal, given.pop("centre", middle), camera.size), **{"baseline": 120, **given}
    )


def items(name: str, value: object) -> list[str]:
    found = value.replace(",", " ").split() if isinstance(value, str) else value
    if not found or not isinstance(found, list) or not all(isinstance(item, str) for item in found):
        raise ChavfError(f"{name} needs a value or a list of values, not {value!r}")
    return found


def numbers(name: str, value: object) -> float | tuple[float, ...]:
    try:
        found = [int(n) if n.is_integer() else n for n in map(float, items(name, value))]
    except ValueError:
        raise ChavfError(f"{name} must be given in numbers, not as {value!r}") from None
    return found[0] if len(found) == 1 else tuple(found)


def _mapping(name: str, value: object, keys: tuple[str, ...]) -> dict[str, object]:
    if not isinstance(value, dict):
        raise ChavfError(f"{name} must hold lines of the form 'key: value'")
    return {one_of(f"a key of {name}", key, keys): item for key, item in value.items()}
