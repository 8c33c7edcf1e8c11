"""Sliders and buttons for a figure.

Only the controls are widgets. The figure is an ordinary output that they redraw, so it stays in a saved
notebook, and a run that nobody watches makes no widget at all.
"""

import inspect
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from IPython.core.getipython import get_ipython
from IPython.display import display

from chavf_lib.errors import ChavfError


def watched() -> bool:
    """Tell whether a person runs this cell: JupyterLab lets the kernel ask for input, and papermill not."""
    kernel = getattr(get_ipython(), "kernel", None)
    return bool(kernel and kernel.get_parent().get("content", {}).get("allow_stdin"))


def first_settings(draw: Callable[..., object], options: Mapping[str, Sequence[Any]]) -> dict[str, Any]:
    """Give each control's first value, which is the default of the argument that it is named for."""
    defaults = {name: parameter.default for name, parameter in inspect.signature(draw).parameters.items()}
    for name, values in options.items():
        if name not in defaults or defaults[name] not in values:
            raise ChavfError(f"{draw.__name__} needs an argument {name} whose default is one of its options")
    return {name: defaults[name] for name in options}


def show_controls(
    options: Mapping[str, Sequence[Any]], settings: Mapping[str, Any], redraw: Callable[..., object]
) -> None:
    """Show buttons for a choice of two, or else a slider. A change calls `redraw` with all the values."""
    import ipywidgets

    controls = {}
    for name, values in options.items():
        about = {"options": list(values), "value": settings[name], "description": name.replace("_", " ")}
        about["style"] = {"description_width": "initial"}
        if len(values) == 2:
            controls[name] = ipywidgets.ToggleButtons(**about)
        else:
            controls[name] = ipywidgets.SelectionSlider(**about, continuous_update=False)
        controls[name].observe(lambda _: redraw(**{n: c.value for n, c in controls.items()}), "value")
    box = ipywidgets.HBox(list(controls.values()), layout={"flex_flow": "row wrap", "align_items": "center"})
    display(box)
