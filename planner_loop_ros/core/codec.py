"""Our dataclasses as JSON and back, for the journal and for messages between nodes."""

import base64
import dataclasses
import json
import types
from functools import cache
from typing import Any, TypeVar, Union, get_args, get_origin

import numpy as np

from planner_loop_ros.core.declared import field_types
from planner_loop_ros.core.errors import BadInput

T = TypeVar("T")
STORED_AS = "stored_as"
"""In a field's metadata: the key that stored files use, so that the code can rename the field."""


def to_json(value: object) -> str:
    return json.dumps(value, default=_plain, separators=(",", ":"))


def from_json(cls: type[T], text: str) -> T:
    """Fields that the text lacks take their defaults, and ones that `cls` lacks are skipped."""
    try:
        return _revive(cls, json.loads(text))
    except (ValueError, TypeError, AttributeError, RecursionError) as error:
        raise BadInput(f"not a valid {cls.__name__}: {error}") from None


@cache
def _stored_keys(cls: type) -> dict[str, str]:
    return {each.name: each.metadata.get(STORED_AS, each.name) for each in dataclasses.fields(cls)}


def _plain(value: Any) -> Any:
    if isinstance(value, np.ndarray):
        return base64.b64encode(value.astype("<f4").tobytes()).decode()
    if isinstance(value, np.generic):
        return value.item()
    if dataclasses.is_dataclass(value):
        keys = _stored_keys(value.__class__)
        return {keys.get(name, name): item for name, item in vars(value).items()}
    return vars(value)


def _revive(kind: Any, value: Any) -> Any:
    origin, arguments = get_origin(kind), get_args(kind)
    if origin in (Union, types.UnionType):
        return None if value is None else _revive(arguments[0], value)
    if isinstance(kind, type) and dataclasses.is_dataclass(kind):
        kinds, stored = field_types(kind), value.keys()
        keys = {name: key for name, key in _stored_keys(kind).items() if key in stored}
        return kind(**{name: _revive(kinds[name], value[key]) for name, key in keys.items()})
    if origin is dict:
        return {key: _revive(arguments[1], item) for key, item in value.items()}
    if origin in (tuple, list):
        return origin(_revive(arguments[0], item) for item in value)
    if kind in (str, int, float, bool) or origin is None:
        return kind(value)
    # Our only arrays are point clouds.
    return np.frombuffer(base64.b64decode(value), "<f4").reshape(-1, 3)
