"""Settings as users type them, in YAML files and in the cells of a sheet."""

from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import yaml

from chavf_lib.checks import one_of
from chavf_lib.errors import ChavfError

_SWITCH = {"true": True, "false": False, "yes": True, "no": False, "on": True, "off": False}
_SWITCH |= {"y": True, "n": False, "1": True, "0": False, "x": True}


def switch(name: str, value: object) -> bool:
    """Read the setting `name` as yes or no, in any of the usual spellings."""
    return _SWITCH[one_of(name, str(value).lower(), _SWITCH)]


class _Loader(yaml.BaseLoader):
    """Keeps every value as typed, since a speaker 1_1216 or 007 is no number, and refuses a repeated key."""

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict:
        found = super().construct_mapping(node, deep)
        for key, count in Counter(key.value for key, _ in node.value).items():
            if count > 1:
                raise ChavfError(f"{key} is given twice")
        return found


@contextmanager
def settings_in(path: Path, keys: tuple[str, ...]) -> Iterator[dict[str, object]]:
    """The values of a YAML file, as text. An error in reading or in using them names the file."""
    try:
        yield mapping("the file", yaml.load(path.read_bytes(), _Loader) or {}, keys)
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


def items(name: str, value: object) -> list[str]:
    """Read the setting `name` as a list: one in YAML, or words that commas or spaces part."""
    found = value.replace(",", " ").split() if isinstance(value, str) else value
    if not found or not isinstance(found, list) or not all(isinstance(item, str) for item in found):
        raise ChavfError(f"{name} needs a value or a list of values, not {value!r}")
    return found


def numbers(name: str, value: object) -> float | tuple[float, ...]:
    """Read the setting `name` as one number, or as several."""
    try:
        found = [int(n) if n.is_integer() else n for n in map(float, items(name, value))]
    except ValueError:
        raise ChavfError(f"{name} must be given in numbers, not as {value!r}") from None
    return found[0] if len(found) == 1 else tuple(found)


def mapping(name: str, value: object, keys: tuple[str, ...]) -> dict[str, object]:
    """Check that the setting `name` is a mapping that has no other keys than `keys`."""
    if not isinstance(value, dict):
        raise ChavfError(f"{name} must hold lines of the form 'key: value'")
    return {one_of(f"a key of {name}", key, keys): item for key, item in value.items()}
