"""Classical lip reading: the library behind the chavf notebooks. docs/library.md is its guide."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from chavf_lib.mouth import read_mouth
    from chavf_lib.recognition import Branch, LipReader, Recipe

__version__ = "0.3.0"
__all__ = ["Branch", "LipReader", "Recipe", "read_mouth"]

_PACKAGES = ("corpora", "experiments", "features", "hmm", "mouth", "recognition", "reduction", "report")


def __getattr__(name: str) -> Any:
    """Import a part of the library when it is first named, so that the command line starts quickly."""
    if name in __all__:
        return getattr(
            import_module(f"{__name__}.{'mouth' if name == 'read_mouth' else 'recognition'}"), name
        )
    if name in _PACKAGES:
        return import_module(f"{__name__}.{name}")
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
