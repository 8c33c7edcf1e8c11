"""Classical lip reading: the library behind the chavf notebooks."""

from importlib import import_module
from types import ModuleType

__version__ = "0.2.1"


def __getattr__(name: str) -> ModuleType:
    """Import a subpackage when it is first named, so that the command line starts quickly."""
    if name not in ("corpora", "experiments", "features", "hmm", "mouth", "reduction", "report"):
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return import_module(f"{__name__}.{name}")
