"""Fields declared once, with default, range and description, and built from untrusted mappings."""

import dataclasses
import difflib
import math
import types
from collections.abc import Iterable, Mapping
from functools import cache
from typing import Any, Literal, TypeVar, Union, cast, get_args, get_origin, get_type_hints

from planner_loop_ros.core.errors import BadInput

T = TypeVar("T")


def declare(
    default: Any, description: str, low: float | None = None, high: float | None = None
) -> Any:
    """A dataclass field. `dataclasses.MISSING` makes it required; a class makes a fresh default."""
    metadata = {"description": description, "low": low, "high": high}
    if callable(default):
        return dataclasses.field(default_factory=default, metadata=metadata)
    return dataclasses.field(default=default, metadata=metadata)


def suggest(word: str, valid: Iterable[str]) -> str:
    """The nearest valid name, or else all of them, as the end of an error message."""
    names = list(valid)
    if nearest := difflib.get_close_matches(word, names, n=1):
        return f"did you mean '{nearest[0]}'?"
    return f"valid names: {', '.join(names) or 'none'}"


def plain_name(text: object) -> str:
    """Names compare without regard to letter case or spacing."""
    return " ".join(str(text).lower().split())


@cache
def field_types(cls: type) -> dict[str, Any]:
    return get_type_hints(cls)


def build(cls: type[T], data: object, where: str = "") -> T:
    """Make the dataclass `cls` from parsed YAML, or raise `BadInput` naming the key at fault."""
    fields = {field.name: field for field in dataclasses.fields(cls)}  # type: ignore[arg-type]
    prefix = f"{where}." if where else ""
    values, kinds = {}, field_types(cast(type, cls))
    for key, value in _entries(data, where).items():
        if key not in fields:
            raise BadInput(f"unknown key '{prefix}{key}'; {suggest(key, fields)}")
        values[key] = _convert(kinds[key], value, prefix + key, fields[key].metadata)
    for name, field in fields.items():
        if name not in values and field.default is field.default_factory is dataclasses.MISSING:
            raise BadInput(f"'{prefix}{name}' is missing")
    try:
        return cls(**values)
    except BadInput as error:
        raise BadInput(f"{where}: {error}" if where else str(error)) from None


def _entries(data: object, where: str) -> dict[str, object]:
    if data is None:
        return {}
    if not isinstance(data, Mapping):
        raise BadInput(f"{where or 'the file'} must hold `key: value` pairs, not {data!r:.60}")
    entries = {plain_name(key): value for key, value in data.items()}
    if len(entries) < len(data):
        raise BadInput(f"{where or 'the file'} has two keys that differ only in letter case")
    return entries


def _convert(kind: Any, value: Any, where: str, limits: Mapping[str, Any]) -> Any:
    origin, arguments = get_origin(kind), get_args(kind)
    if origin in (Union, types.UnionType):
        return None if value is None else _convert(arguments[0], value, where, limits)
    if isinstance(kind, type) and dataclasses.is_dataclass(kind):
        return build(kind, value, where)
    if origin is dict:
        return {
            name: _convert(arguments[1], item, f"{where}.{name}", limits)
            for name, item in _entries(value, where).items()
        }
    if origin is tuple:
        return _sequence(arguments, value, where, limits)
    if origin is Literal:
        if (word := plain_name(value)) not in arguments:
            raise BadInput(f"{where} is {value!r:.60}; {suggest(word, arguments)}")
        return word
    if kind in (int, float):
        return _number(kind, value, where, limits)
    if not isinstance(value, kind):
        expected = "true or false" if kind is bool else "text (put it in quotes)"
        raise BadInput(f"{where} must be {expected}, not {value!r:.60}")
    return value


def _sequence(
    kinds: tuple[Any, ...], value: Any, where: str, limits: Mapping[str, Any]
) -> tuple[Any, ...]:
    items = [] if value is None else value
    if not isinstance(items, list | tuple):
        raise BadInput(f"{where} must be a list, not {value!r:.60}")
    if kinds[-1] is Ellipsis:
        kinds = kinds[:1] * len(items)
    if len(items) != len(kinds):
        raise BadInput(f"{where} must have {len(kinds)} values, not {len(items)}")
    return tuple(
        _convert(kind, item, f"{where}[{index}]", limits)
        for index, (kind, item) in enumerate(zip(kinds, items, strict=True))
    )


def _number(kind: type, value: Any, where: str, limits: Mapping[str, Any]) -> Any:
    try:
        # YAML 1.1 reads `1e-3` as text.
        number = math.nan if isinstance(value, bool) else float(value)
    except (TypeError, ValueError, OverflowError):
        number = math.nan
    if not math.isfinite(number):
        raise BadInput(f"{where} must be a number, not {value!r:.60}")
    if kind is int and not number.is_integer():
        raise BadInput(f"{where} must be a whole number, not {value}")
    if (low := limits.get("low")) is not None and number < low:
        raise BadInput(f"{where} is {value}; it must be at least {low}")
    if (high := limits.get("high")) is not None and number > high:
        raise BadInput(f"{where} is {value}; it must be at most {high}")
    return kind(number)
