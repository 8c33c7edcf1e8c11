import inspect
import re
from importlib import import_module
from typing import Protocol

import pytest

PACKAGES = [
    f"chavf_lib.{name}"
    for name in ("features", "reduction", "hmm", "recognition", "experiments", "mouth", "corpora", "report")
]

PUBLIC = [
    pytest.param(value, id=f"{package.__name__}.{name}")
    for package in map(import_module, PACKAGES)
    for name in package.__all__
    if inspect.isfunction(value := getattr(package, name)) or inspect.isclass(value)
]


def documented(docstring):
    """The names that head the entries of the Parameters and Attributes sections, as in `a, b : int`."""
    parts = re.split(r"(?m)^(\w[\w ]*)\n-{3,}\n", inspect.cleandoc(docstring))
    return {
        name.strip(" *")
        for title, body in zip(parts[1::2], parts[2::2], strict=True)
        if title in ("Parameters", "Attributes")
        for names in re.findall(r"(?m)^\S[^:\n]*", body)
        for name in names.split(",")
    }


@pytest.mark.parametrize("value", PUBLIC)
def test_the_first_line_is_a_sentence(value):
    first, *rest = inspect.cleandoc(value.__doc__ or "").split("\n")
    assert re.fullmatch(r"[A-Z]\S*( \S+){2,}\.", first)
    assert not rest or not rest[0]


@pytest.mark.parametrize("value", PUBLIC)
def test_each_parameter_is_documented(value):
    never_called = inspect.isclass(value) and (issubclass(value, Exception) or Protocol in value.__bases__)
    parameters = () if never_called else inspect.signature(value).parameters
    assert set(parameters) <= documented(value.__doc__ or "")


def test_a_name_counts_only_as_an_entry():
    text = "Use a.\n\nParameters\n----------\nb, c : int\n    Like d.\n\nReturns\n-------\ne : int"
    assert documented(text) == {"b", "c"}
