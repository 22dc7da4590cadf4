"""Checks that several kinds of entry in a scenario share."""

from planner_loop_ros.core.declared import plain_name
from planner_loop_ros.core.errors import BadInput


def exactly_one(entry: object, keys: tuple[str, ...]) -> None:
    given = [key for key in keys if getattr(entry, key) not in (None, "")]
    if len(given) != 1:
        raise BadInput(f"needs exactly one of {', '.join(keys)}; got {', '.join(given) or 'none'}")


def make_plain(entry: object, keys: tuple[str, ...]) -> None:
    for key in keys:
        object.__setattr__(entry, key, plain_name(getattr(entry, key)))
