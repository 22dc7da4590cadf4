"""The doctor's ears. It subscribes and reads parameters; it has no publisher or action client."""

import math
import time
from collections import defaultdict
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

from rcl_interfaces.srv import GetParameters, ListParameters
from rclpy.parameter import parameter_value_to_python
from rclpy.qos import DurabilityPolicy, QoSProfile
from rosgraph_msgs.msg import Clock
from sensor_msgs import msg as sensor_msgs
from std_msgs.msg import String

from planner_loop_ros.config.parameter_files import NODES, Flat
from planner_loop_ros.config.settings import Settings
from planner_loop_ros.core.errors import Fault
from planner_loop_ros.doctor.survey import JOINT_STATE, Graph, Offer, Stream, Survey, named
from planner_loop_ros.doctor.wiring import camera_topics, joint_topics
from planner_loop_ros.motion.robot import Robot
from planner_loop_ros.motion.trajectory import Array
from planner_loop_ros.nodes.command_node import CommandNode
from planner_loop_ros.nodes.drivers.camera_pose import CameraPose
from planner_loop_ros.nodes.drivers.polled_topics import sensor_qos
from planner_loop_ros.nodes.messages import seconds

_FEEDBACK_TOPIC, _FEEDBACK_TYPE = "/_action/feedback", "_FeedbackMessage"
_SETTLE_S = 0.7


class Surveyor(CommandNode):
    def __init__(self, namespace: str, wait_s: float) -> None:
        """`wait_s` bounds each wait for something that may not exist."""
        super().__init__("planner_loop_doctor", namespace)
        self._wait_s, self._discovered_s = wait_s, time.monotonic() + wait_s

    def _spin(self, timeout_s: float, until: Callable[[], object] = lambda: False) -> None:
        self.spin_until(until, timeout_s)

    def _graph(self) -> Graph:
        node, topics, actions = self.node, {}, {}
        for topic, _ in node.get_topic_names_and_types():
            offers = [
                Offer(
                    info.topic_type.removesuffix(_FEEDBACK_TYPE),
                    f"{info.node_namespace.rstrip('/')}/{info.node_name}",
                    info.qos_profile.reliability.name.lower().replace("_", " "),
                )
                for info in node.get_publishers_info_by_topic(topic)
            ]
            # Clients make an action's name known too, but only a server publishes its feedback.
            if offers and topic.endswith(_FEEDBACK_TOPIC):
                actions[topic.removesuffix(_FEEDBACK_TOPIC)] = offers
            elif offers:
                topics[topic] = offers
        nodes = [f"{at.rstrip('/')}/{name}" for name, at in node.get_node_names_and_namespaces()]
        return Graph(topics, actions, nodes, node.get_namespace())

    def discover(self, complete: Callable[[Graph], object] = lambda graph: False) -> Graph:
        """The graph, once it is `complete` and has stopped growing, or the wait is over."""
        graph, changed_s = self._graph(), time.monotonic()
        while (now_s := time.monotonic()) < self._discovered_s:
            if complete(graph) and now_s - changed_s > _SETTLE_S:
                break
            time.sleep(0.1)
            if (latest := self._graph()) != graph:
                graph, changed_s = latest, now_s
        return graph

    def _ask(self, kind: Any, service: str, request: Any) -> Any:
        client = self.node.create_client(kind, service)
        self._spin(self._wait_s, client.service_is_ready)
        reply = client.call_async(request)
        self._spin(self._wait_s, reply.done)
        self.node.destroy_client(client)
        return reply.result()

    def _parameters(self, node: str, names: Sequence[str]) -> Flat:
        request = GetParameters.Request(names=names)
        reply = self._ask(GetParameters, f"{node}/get_parameters", request)
        values = map(parameter_value_to_python, reply.values) if reply else ()
        return dict(zip(names, values, strict=False))

    def running_parameters(self, graph: Graph) -> Flat:
        """Those in force in the first of the three nodes that answers; none if none does."""
        for node in map(graph.resolve, NODES):
            if node in graph.nodes and (
                listed := self._ask(
                    ListParameters, f"{node}/list_parameters", ListParameters.Request()
                )
            ):
                return self._parameters(node, listed.result.names)
        return {}

    def description(self, graph: Graph) -> str:
        topic = graph.resolve("robot_description")
        if topic not in named(graph.topics, "std_msgs/msg/String"):
            return ""
        heard: list[String] = []
        latched = QoSProfile(depth=1, durability=DurabilityPolicy.TRANSIENT_LOCAL)
        self.node.create_subscription(String, topic, heard.append, latched)
        self._spin(self._wait_s, lambda: heard)
        return heard[0].data if heard else ""

    def _controller_joints(self, settings: Settings, graph: Graph) -> tuple[str, ...]:
        servers = graph.actions.get(graph.resolve(settings.arm.controller_action), [])
        services = dict(self.node.get_service_names_and_types())
        if not servers or f"{servers[0].node}/get_parameters" not in services:
            return ()
        return tuple(self._parameters(servers[0].node, ["joints"]).get("joints") or ())

    def listen(self, settings: Settings, sim_time: bool, listen_s: float) -> Survey:
        node, clock = self.node, Stream()
        cameras = list(camera_topics(settings).values())
        names = [*(topic for topic, _ in cameras), *joint_topics(settings)]
        actions = settings.arm.controller_action, settings.gripper.action
        graph = self.discover(
            lambda g: (
                g.topics.keys() >= {*map(g.resolve, names)}
                and g.actions.keys() >= {*map(g.resolve, actions)}
                # With only some of the nodes found, the others may just be slow to be discovered.
                and len({g.resolve(name) in g.nodes for name in NODES}) == 1
            )
        )
        controller_joints = self._controller_joints(settings, graph)
        streams: dict[str, Stream] = defaultdict(Stream)
        joints: dict[str, dict[str, Stream]] = defaultdict(lambda: defaultdict(Stream))

        def now_s() -> float:
            return (clock.stamps_s or [0.0])[-1] if sim_time else time.time()

        def on_clock(message: Clock) -> None:
            clock.add(seconds(message.clock), 0.0, None)

        def on_image(topic: str, message: Any) -> None:
            streams[topic].add(seconds(message.header.stamp), now_s(), message)

        def on_joints(topic: str, message: Any) -> None:
            for name, position in zip(message.name, message.position, strict=False):
                if math.isfinite(position):
                    joints[topic][name].add(seconds(message.header.stamp), now_s(), position)

        wanted = [(graph.resolve(topic), kind, on_image) for topic, kind in cameras]
        wanted += [(topic, JOINT_STATE, on_joints) for topic in named(graph.topics, JOINT_STATE)]
        subscriptions = [
            node.create_subscription(
                getattr(sensor_msgs, kind.rpartition("/")[2]),
                topic,
                partial(on, topic),
                sensor_qos(2),
            )
            for topic, kind, on in dict.fromkeys(wanted)
            if topic in named(graph.topics, kind)
        ]
        if sim_time:
            subscriptions.append(node.create_subscription(Clock, "/clock", on_clock, sensor_qos(1)))
        # Rates are counted once the connections are made, and lazy drivers have woken.
        offered = {*map(graph.resolve, names)} & {each.topic_name for each in subscriptions}
        self._spin(self._wait_s, lambda: offered <= {*streams, *joints})
        for heard in (streams, joints):
            heard.clear()
        del clock.stamps_s[:-1]
        self._spin(listen_s)
        for subscription in subscriptions:
            node.destroy_subscription(subscription)
        plain = {topic: dict(heard) for topic, heard in joints.items()}
        return Survey(graph, listen_s, dict(streams), plain, clock, sim_time, controller_joints)

    def locate(self, settings: Settings, robot: Robot, header: Any, joints: Array) -> Array:
        """The arm stands still, so the latest transform serves for any recent frame."""
        try:
            source = CameraPose(self.node, settings, robot)
        except ImportError as error:
            raise Fault(f"TF cannot be read without {error.name}; set camera.pose") from None
        deadline_s = time.monotonic() + self._wait_s
        while True:
            try:
                return source.at(type(header)(frame_id=header.frame_id), joints)
            except Fault:
                if time.monotonic() > deadline_s:
                    raise
