from dataclasses import fields, is_dataclass, replace

import numpy as np
import pytest
from rclpy.serialization import deserialize_message, serialize_message

from planner_loop_ros.core.calls import Call, Step
from planner_loop_ros.core.codec import to_json
from planner_loop_ros.core.errors import BadInput
from planner_loop_ros.core.world import Load, Look, MissingObject, SeenObject
from planner_loop_ros.core.world.layout import Area
from planner_loop_ros.core.world.space import Region, Space
from planner_loop_ros.nodes.messages import call_message, read_call

POINTS = np.float32([[0.5, 0.1, 0.02], [0.4, 0.2, 0.03]])
PATCH = Area((0.5, 0.1), (0.02, 0.03))
MUG = SeenObject(
    *("mug", "red", "object", (0.5, 0.1, 0.04), (0.09, 0.07, 0.08), 0.3),
    *("mug", "plate", False, POINTS, ("label",)),
)
LOOK = Look(
    12.5,
    (MUG,),
    (
        MissingObject(replace(MUG, id="hidden"), True, "mug"),
        MissingObject(replace(MUG, id="held"), False),
    ),
    (PATCH,),
    (replace(MUG, id="hand"),),
    0.03,
    True,
    (0.4, 0.0, 0.2),
    Load("held", POINTS),
    {"cap": "held"},
    (Region("tray", PATCH, 0.01, 0.02, True, (PATCH,)),),
    Space(0.005, POINTS, POINTS + np.float32(0.1)),
    (1.0, 0.0, 1.0),
)
CALL = Call("7", Step("place", "held", "tray"), 2, MUG)


def left_at_default(value):
    for field in fields(value):
        own = getattr(value, field.name)
        default = field.default_factory() if callable(field.default_factory) else field.default
        if type(own) is type(default) and to_json(own) == to_json(default):
            yield field.name
        first = own[0] if isinstance(own, tuple) and own else own
        if is_dataclass(first):
            yield from left_at_default(first)


def test_all_that_a_skill_is_told_survives_its_message():
    assert [*left_at_default(LOOK), *left_at_default(CALL)] == [], "give each new field a value"
    sent = call_message(CALL, LOOK, "base")
    received = deserialize_message(serialize_message(sent), type(sent))
    assert to_json(read_call(received, CALL.step, "base")) == to_json((CALL, LOOK))


@pytest.mark.parametrize(
    "space", [Space(0.0, POINTS), Space(1e-6, POINTS), Space(0.005, POINTS * np.nan)]
)
def test_a_map_that_cannot_be_used_is_refused(space):
    with pytest.raises(BadInput, match="map"):
        read_call(call_message(CALL, replace(LOOK, space=space), "base"), CALL.step, "base")
