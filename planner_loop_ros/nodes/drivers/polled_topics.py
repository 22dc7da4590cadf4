"""Subscriptions that are read on demand, so that messages nobody needs cost no Python time."""

from collections.abc import Iterator
from typing import Any, cast

from rclpy.callback_groups import CallbackGroup
from rclpy.node import Node
from rclpy.qos import QoSProfile, ReliabilityPolicy
from rclpy.subscription import Subscription


class _NeverExecuted(CallbackGroup):
    def can_execute(self, entity: object) -> bool:
        return False


def withdraw(subscription: Subscription) -> None:
    """Take an ordinary subscription from the executor, so that it can be drained."""
    # Left behind, its event handlers would wake the executor for as long as a message is unread.
    for entity in (subscription, *cast(list[Any], subscription.event_handlers)):
        entity.callback_group = _NeverExecuted()


def sensor_qos(depth: int) -> QoSProfile:
    """Best effort hears both kinds of publisher."""
    return QoSProfile(depth=depth, reliability=ReliabilityPolicy.BEST_EFFORT)


def subscribe(node: Node, kind: Any, topic: str, qos: QoSProfile) -> Subscription:
    return node.create_subscription(
        kind, topic, lambda message: None, qos, callback_group=_NeverExecuted()
    )


def drain(subscription: Subscription, raw: bool = False) -> Iterator[Any]:
    """What has arrived since the last call, oldest first; as bytes if `raw`."""
    with subscription.handle:
        while taken := subscription.handle.take_message(subscription.msg_type, raw):
            yield taken[0]
