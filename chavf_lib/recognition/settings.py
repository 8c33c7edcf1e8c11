"""The nested settings of a recipe, by names such as `joint__0__k`, as scikit-learn's searches give them."""

import dataclasses
import inspect
from functools import partial
from typing import Any

from sklearn.base import clone


def nested_settings(value: Any) -> dict[str, Any]:
    """List all the settings within a recipe, a branch, an estimator, a feature, or a list of those."""
    if hasattr(value, "get_params") and not isinstance(value, type):
        return value.get_params(deep=True)
    parts: dict[str, Any] = {}
    if dataclasses.is_dataclass(value):
        parts = {field.name: getattr(value, field.name) for field in dataclasses.fields(value) if field.init}
    elif isinstance(value, list | tuple):
        parts = {str(index): item for index, item in enumerate(value)}
    elif inspect.isfunction(value) or isinstance(value, partial):
        _, *keywords = inspect.signature(value).parameters.values()
        return {one.name: one.default for one in keywords if one.default is not one.empty}
    inner = {f"{name}__{key}": item for name in parts for key, item in nested_settings(parts[name]).items()}
    return parts | inner


def with_setting(value: Any, name: str, setting: object) -> Any:
    """Copy a value, with one of its `nested_settings` changed."""
    if hasattr(value, "get_params"):
        return clone(value).set_params(**{name: setting})
    first, _, rest = name.partition("__")
    new = with_setting(nested_settings(value)[first], rest, setting) if rest else setting
    if isinstance(value, list | tuple):
        return type(value)(new if str(index) == first else item for index, item in enumerate(value))
    if dataclasses.is_dataclass(value) and not isinstance(value, type):
        return dataclasses.replace(value, **{first: new})
    return partial(value, **{first: new})
