"""Keeping the folders of the machine that builds a report out of that report."""

import json
import re
import sys
import tempfile
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from chavf_lib.locations import cache_folder, data_folder

# How Python, JSON, HTML and URLs write a character by its number.
_ESCAPED = r"&#?\w+;|\\+(?:x\w\w|u\w{4}|U\w{8})|(?:\\?%\w\w){1,4}"
# A path starts after a terminal's colour code, a URL's scheme or an escaped line break, or else at the start
# of a word. So "/tmp" within a URL or within base64 data is not a path.
_START = r"\x1b\[[\d;]*m|file://|\\[nt]|(?<![\w.+/])"


class PathHider:
    """Replace this machine's folders in text by labels, such as `[home]` and `[cache]`.

    Parameters
    ----------
    labels : mapping of Path to str
        Further files and folders to hide, each with its label.
    inputs : iterable of Path
        Files that the run reads. The folder of one that lies under none of `labels` becomes `[input]`.

    Examples
    --------
    >>> PathHider({Path("/srv/ann"): "root"}).hide({"error": "cannot read /srv/ann/a.mp4"})
    {'error': 'cannot read [root]/a.mp4'}
    """

    def __init__(self, labels: Mapping[Path, str], inputs: Iterable[Path] = ()) -> None:
        labels = {data_folder(): "data", cache_folder(): "cache", **labels}
        outside = {path.parent for path in inputs if labels.keys().isdisjoint(path.parents)}
        folders = {
            Path.cwd(): "here",
            **dict.fromkeys(map(Path, [*sys.path, sys.base_prefix, sys.prefix]), "python"),
            Path(__file__).parents[1]: "chavf_lib",
            **dict.fromkeys(outside, "input"),
            Path(tempfile.gettempdir()): "temp",
            Path.home(): "home",
            **labels,
        }
        forms = {form: label for path, label in folders.items() for form in _forms(path)}
        longest_first = sorted(forms, key=len, reverse=True)
        self._labels = [forms[form] for form in longest_first]
        paths = "|".join(f"({''.join(map(_spellings, form))})" for form in longest_first)
        self._pattern = re.compile(rf"</\w+>|({_START})(?:{paths})(?![\w-])")

    def hide(self, value: Any) -> Any:
        """Return a string, or JSON data, with a label in place of each folder."""
        if isinstance(value, dict):
            return {self.hide(key): self.hide(item) for key, item in value.items()}
        if isinstance(value, list):
            return list(map(self.hide, value))
        return self._pattern.sub(self._label, value) if isinstance(value, str) else value

    def hide_in_file(self, path: Path) -> None:
        """Rewrite a notebook or a table. Figures and meshes hold no path, and are left as they are."""
        if path.suffix == ".ipynb":
            text = json.dumps(self.hide(json.loads(path.read_bytes())), indent=1) + "\n"
            path.write_bytes(text.encode())
        elif path.suffix in (".csv", ".tex"):
            path.write_bytes(self.hide(path.read_bytes().decode()).encode())

    def _label(self, match: re.Match[str]) -> str:
        if match.lastindex is None:  # a closing HTML tag, even if a folder has its name
            return match[0]
        return f"{match[1]}[{self._labels[match.lastindex - 2]}]"


def _forms(path: Path) -> list[str]:
    """Give a folder as it was named, with its links followed, and from `~` as tracebacks show it."""
    paths = [form for form in (path, path.resolve()) if form.is_absolute() and form.name]
    paths += ["~" / form.relative_to(Path.home()) for form in paths if Path.home() in form.parents]
    return list(map(str, paths))


def _spellings(character: str) -> str:
    """Give a pattern for one character of a path, however a format escapes or quotes it."""
    if character == "/" or (character.isascii() and character.isalnum()):
        return character
    latex = {"\\": "backslash", "~": "asciitilde", "^": "asciicircum"}
    others = {"\\": "|/", '"': '|""'}.get(character, "")  # Windows takes both slashes; CSV doubles a quote
    others += rf"|\\text{latex[character]} " if character in latex else ""
    return rf"(?:\\*{re.escape(character)}|{_ESCAPED}{others})"
