"""Whether the topics, actions and joints that the parameters name are there, and alive."""

import difflib
from collections.abc import Iterator, Sequence

from planner_loop_ros.config.parameter_files import NODES
from planner_loop_ros.config.settings import Settings
from planner_loop_ros.doctor import survey as kinds
from planner_loop_ros.doctor.findings import Diagnosis, fail, ok, warn
from planner_loop_ros.doctor.survey import Graph, Offer, Stream, Survey, named

_AHEAD_S = 0.1
_SLOW_CAMERA_HZ = 2.0
_RANGE_SLACK = 0.1


def image_type(topic: str) -> str:
    return kinds.COMPRESSED if topic.endswith("/compressed") else kinds.IMAGE


def camera_topics(settings: Settings) -> dict[str, tuple[str, str]]:
    """Each parameter's topic and type."""
    camera = settings.camera
    return {
        "camera.color_topic": (camera.color_topic, image_type(camera.color_topic)),
        "camera.depth_topic": (camera.depth_topic, image_type(camera.depth_topic)),
        "camera.info_topic": (camera.info_topic, kinds.CAMERA_INFO),
    }


def joint_topics(settings: Settings) -> tuple[str, str]:
    """The arm's and the gripper's."""
    arm = settings.arm.joint_states_topic
    return arm, settings.gripper.joint_states_topic or arm


def _choose(key: str, wrong: str, valid: Sequence[str], otherwise: str) -> str:
    nearest = difflib.get_close_matches(wrong, valid, n=6, cutoff=0)
    if not nearest:
        return f"{otherwise}; check ROS_DOMAIN_ID too, as the graph has none of this type"
    return f"set {key} to {' or '.join(nearest)}, or {otherwise}"


def _absent(subject: str, key: str, topic: str, kind: str, graph: Graph) -> Diagnosis | None:
    offers, valid = graph.topics.get(topic, []), named(graph.topics, kind)
    if topic in valid:
        return None
    text = f"{topic} is {offers[0].type}, not {kind}" if offers else f"nothing publishes {topic}"
    return fail(subject, text, _choose(key, topic, valid, "start its driver"))


def _silent(subject: str, topic: str, survey: Survey) -> Diagnosis:
    node = survey.graph.topics[topic][0].node
    return fail(
        subject,
        f"{topic} is silent: {node} offers it, but nothing came in {survey.seconds:.1f} s",
        f"check the device's cable and the log of {node}; across a network, large images are "
        "lost unless the DDS buffers are raised",
    )


def _stale(
    subject: str, topic: str, stream: Stream, limit_s: float, survey: Survey
) -> list[Diagnosis]:
    age_s, stamps_s = stream.age_s, stream.stamps_s
    if len(stamps_s) > 2 and len(set(stamps_s)) == 1:
        text = f"{topic} is frozen: every message has the stamp {stamps_s[0]:.3f}"
        return [fail(subject, text, "restart its driver, which must stamp each capture")]
    if -_AHEAD_S <= age_s <= limit_s or (survey.sim_time and not survey.clock.stamps_s):
        return []
    if not survey.sim_time and "/clock" in survey.graph.topics and abs(age_s) > 3600:
        return [fail(subject, f"{topic} is stamped in simulated time", "set use_sim_time: true")]
    when = f"{age_s:.2f} s old on arrival" if age_s > 0 else f"stamped {-age_s:.2f} s ahead"
    return [
        fail(
            subject,
            f"{topic} is {when}; the limits are {limit_s:g} s old and {_AHEAD_S} s ahead",
            "synchronise the computers' clocks (chrony), or lower the driver's rate or resolution",
        )
    ]


def _traffic(topic: str, stream: Stream, survey: Survey) -> str:
    rate_hz, qos = len(stream.stamps_s) / survey.seconds, survey.graph.topics[topic][0].qos
    return f"{topic}: {rate_hz:.0f} Hz, {qos}, {max(stream.age_s, 0) * 1000:.0f} ms old"


def check_clock(survey: Survey) -> Iterator[Diagnosis]:
    ticks = set(survey.clock.stamps_s)
    if not survey.sim_time:
        yield ok("clock", "system time")
    elif len(ticks) > 1:
        yield ok("clock", f"simulated, at {(max(ticks) - min(ticks)) / survey.seconds:.1f}x")
    else:
        text = "use_sim_time is set, but /clock is paused or not published"
        yield fail("clock", text, "run the simulator; on a robot, set use_sim_time: false")


def check_camera(settings: Settings, survey: Survey) -> Iterator[Diagnosis]:
    graph, camera = survey.graph, settings.camera
    for key, (name, kind) in camera_topics(settings).items():
        subject, topic = key.replace(".", " ").removesuffix("_topic"), graph.resolve(name)
        stream = survey.streams.get(topic)
        if absent := _absent(subject, key, topic, kind, graph):
            yield absent
        elif not stream:
            yield _silent(subject, topic, survey)
        elif kind == kinds.CAMERA_INFO:
            yield ok(subject, f"{topic}: {stream.latest[-1].width}x{stream.latest[-1].height}")
        elif stale := _stale(subject, topic, stream, camera.max_age_s, survey):
            yield from stale
        elif len(graph.topics[topic]) > 1:
            nodes = " and ".join(offer.node for offer in graph.topics[topic])
            yield warn(subject, f"{nodes} both publish {topic}", "give each its own namespace")
        else:
            last = stream.latest[-1]
            form = getattr(last, "format", "") or f"{last.width}x{last.height} {last.encoding}"
            text = f"{_traffic(topic, stream, survey)}, {form}"
            if len(stream.stamps_s) / survey.seconds < _SLOW_CAMERA_HZ:
                yield warn(subject, text, "raise the rate; the arm waits for a frame at each step")
            else:
                yield ok(subject, text)


def check_joints(settings: Settings, survey: Survey) -> Iterator[Diagnosis]:
    graph, gripper = survey.graph, settings.gripper
    parts = (("arm", "joints", settings.arm.joints), ("gripper", "joint", (gripper.joint,)))
    for (part, key, joints), name in zip(parts, joint_topics(settings), strict=True):
        subject, topic = f"{part} {key}", graph.resolve(name)
        heard, topic_key = survey.joints.get(topic, {}), f"{part}.joint_states_topic"
        if absent := _absent(subject, topic_key, topic, kinds.JOINT_STATE, graph):
            yield absent
        elif not heard:
            yield _silent(subject, topic, survey)
        elif (unknown := [joint for joint in joints if joint not in heard]) or not joints:
            other = [t for t, names in survey.joints.items() if joints and {*joints} <= {*names}]
            yield fail(
                subject,
                f"{topic} has no position for {', '.join(unknown) or 'an unnamed joint'}",
                f"set {topic_key} to {other[0]}"
                if other
                else f"set {part}.{key} from the names that it has: {', '.join(heard)}",
            )
        else:
            slowest = min((heard[joint] for joint in joints), key=lambda s: len(s.stamps_s))
            limit_s = settings.watchdog.joints_max_age_s
            if stale := _stale(subject, topic, slowest, limit_s, survey):
                yield from stale
            elif survey.seconds / len(slowest.stamps_s) > limit_s:
                fix = f"publish it faster than watchdog.joints_max_age_s ({limit_s:g} s)"
                yield warn(subject, _traffic(topic, slowest, survey), fix)
            elif part == "gripper":
                yield _opening(settings, slowest.latest[-1])
            else:
                yield ok(subject, _traffic(topic, slowest, survey))


def _opening(settings: Settings, position: float) -> Diagnosis:
    gripper, subject = settings.gripper, "gripper joint"
    width_m = gripper.width_m(position)
    text = f"{gripper.joint} is at {position:.4f}, an opening of {width_m * 1000:.0f} mm"
    fix = "set gripper.joint_range to the joint's [closed, fully open] positions"
    if not -_RANGE_SLACK < width_m / gripper.max_width_m < 1 + _RANGE_SLACK:
        return fail(subject, f"{text}, outside 0 to {gripper.max_width_m * 1000:.0f} mm", fix)
    if gripper.holds(width_m):
        return warn(subject, f"{text}, which reads as holding", f"open it fully; if it is, {fix}")
    return ok(subject, text)


def _server(subject: str, key: str, action: str, types: list[str], graph: Graph) -> Diagnosis:
    """The first of `types` is the configured one."""
    offers: list[Offer] = graph.actions.get(action, [])
    valid = named(graph.actions, *types)
    if action not in valid:
        text = f"{action} is {offers[0].type}" if offers else f"nothing serves the action {action}"
        return fail(subject, text, _choose(key, action, valid, "start its controller"))
    if len(offers) > 1:
        text = f"{' and '.join(offer.node for offer in offers)} both serve {action}"
        return fail(subject, text, "stop one, or give each cell its own namespace or domain")
    if offers[0].type != types[0]:
        kind = next(name for name, each in kinds.GRIPPER_ACTIONS.items() if each == offers[0].type)
        return fail(subject, f"{action} is {offers[0].type}", f"set gripper.kind to {kind}")
    return ok(subject, f"{action}, served by {offers[0].node}")


def check_actions(settings: Settings, survey: Survey) -> Iterator[Diagnosis]:
    graph, arm, gripper = survey.graph, settings.arm, settings.gripper
    action, driven = graph.resolve(arm.controller_action), survey.controller_joints
    if driven and set(driven) != set(arm.joints):
        text = f"{action} drives {', '.join(driven)}"
        yield fail("arm action", text, "set arm.joints to those, or name another controller")
    else:
        yield _server(
            "arm action", "arm.controller_action", action, [kinds.TRAJECTORY_ACTION], graph
        )
    types = [kinds.GRIPPER_ACTIONS[gripper.kind], *kinds.GRIPPER_ACTIONS.values()]
    yield _server("gripper action", "gripper.action", graph.resolve(gripper.action), types, graph)


def check_optional_topics(settings: Settings, graph: Graph) -> Iterator[Diagnosis]:
    package, _, rest = settings.safety.type.partition("/")
    for subject, key, name, kind in (
        ("safety", "safety.topic", settings.safety.topic, f"{package}/msg/{rest.split('/')[-1]}"),
        (
            *("detections", "perception.detections_topic"),
            *(settings.perception.detections_topic, "vision_msgs/msg/Detection3DArray"),
        ),
    ):
        if name:
            topic = graph.resolve(name)
            yield _absent(subject, key, topic, kind, graph) or ok(subject, f"{topic} is offered")


def check_nodes(graph: Graph) -> Iterator[Diagnosis]:
    counts = {name: graph.nodes.count(graph.resolve(name)) for name in NODES}
    absent = [name for name, count in counts.items() if not count]
    if doubled := [name for name, count in counts.items() if count > 1]:
        yield fail(
            "nodes", f"more than one {', '.join(doubled)} is running", "end the older launch"
        )
    elif 0 < len(absent) < len(NODES):
        yield warn("nodes", f"not running: {', '.join(absent)}", "see the launch's output for why")
    else:
        yield ok("nodes", "not started yet" if absent else f"{', '.join(NODES)} are running")
