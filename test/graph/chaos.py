"""One task with one mishap at a random moment, then a resume, judged by ground truth."""

import random
import signal
import time
from dataclasses import dataclass, field

from planner_loop_ros.config.parameter_files import NODES
from planner_loop_ros.core.errors import BadInput
from planner_loop_ros.journal.directory import journals
from planner_loop_ros.journal.reader import read_run
from test.graph.rig import RESUME, TASK

DRIVER_FAULTS = (
    *("camera frozen", "camera silent", "camera lagging", "camera skewed"),
    *("joints stale", "joints silent", "joints partial"),
    *("controller reject", "controller abort", "controller hang"),
    *("gripper silent", "clock pause", "clock jump"),
)
MOMENTS = {"goal": 0.4, "call pick": 0.9, "result": 0.2, "call place": 0.9}


@dataclass
class ChaosRun:
    mishap: str
    outcomes: list[str] = field(default_factory=list)
    reason: str = ""
    violations: list[str] = field(default_factory=list)


def _mishap(rig, rng):
    kind, node = (
        rng.choice(["kill", "freeze", "cancel", "stop", "driver", "driver"]),
        rng.choice(NODES),
    )
    if kind == "driver":
        line = f"{rng.choice(DRIVER_FAULTS)} {rng.choice([0.3, 4])}"
        return line, lambda: rig.graph.command(line)
    if kind == "freeze":
        seconds = rng.choice([0.3, 1.5])

        def freeze():
            rig.signal(node, signal.SIGSTOP)
            time.sleep(seconds)
            rig.signal(node, signal.SIGCONT)

        return f"freeze {node} {seconds}", freeze
    acts = {"kill": lambda: rig.signal(node), "cancel": lambda: "cancel", "stop": rig.client.stop}
    return f"kill {node}" if kind == "kill" else kind, acts[kind]


def chaos_run(rig, seed):
    rng = random.Random(seed)
    rig.start_over()
    mishap, act = _mishap(rig, rng)
    when = rng.choice(list(MOMENTS))
    after_s = rng.uniform(0, MOMENTS[when])
    run = ChaosRun(f"{mishap}, {after_s:.2f} s after '{when}'")
    began_s, earlier = time.monotonic(), set(journals(rig.settings.journal))

    result = rig.run(TASK, when, act, after_s, timeout_s=60)
    run.reason = result.reason
    for _ in range(4):
        run.outcomes.append(result.outcome)
        if result.outcome == "done" and not rig.in_tray():
            run.violations.append("false done")
        ended_s = time.monotonic()
        rig.graph.command("recover")
        rig.wait(0.25)
        rig.revive()
        still_moving = [
            goal for goal in rig.commands(began_s, ["trajectory"]) if not goal["ended_steady_s"]
        ]
        if unasked := rig.commands(ended_s) + still_moving:
            run.violations.append(f"unasked motion: {unasked}")
        if result.outcome not in ("fault", "canceled"):
            break
        result = rig.run(RESUME, timeout_s=60)

    try:
        runs = [read_run(path) for path in set(journals(rig.settings.journal)) - earlier]
    except BadInput as error:
        run.violations.append(f"unreadable journal: {error}")
        return run
    calls = [record.data for each in runs for record in each.records if record.kind == "call"]
    picks = sum(call["step"]["skill"] == "pick" for call in calls)
    closes = sum(goal["position"] == 0 for goal in rig.commands(began_s, ["gripper"]))
    if closes > picks or len({call["id"] for call in calls}) < len(calls):
        run.violations.append(f"repeated motion: {closes} closes for {picks} journalled picks")
    return run
