"""The real four-process graph over DDS, with a client and the means to break things."""

import os
import signal
import tempfile
import time
from contextlib import ExitStack, contextmanager
from pathlib import Path
from unittest import mock

import yaml
from planner_loop_ros.action import RunTask
from std_srvs.srv import Trigger

from planner_loop_ros.cli.client import PlannerClient
from planner_loop_ros.config.parameter_files import build_settings
from planner_loop_ros.nodes import names
from planner_loop_ros.nodes.probe import Probe
from planner_loop_ros.sim.cell_settings import cell_parameters
from planner_loop_ros.sim.graph import SimGraph
from planner_loop_ros.sim.isolation import private_environment
from planner_loop_ros.sim.scenario import load_scenario
from planner_loop_ros.sim.truth import Truth

TASK = "put the red block in the tray"
RESUME = RunTask.Goal(resume=True)
ONE_BLOCK = {
    "task": TASK,
    "places": {"tray": {"at": [0.45, -0.25], "size": [0.24, 0.2], "rim": 0.02}},
    "objects": [
        {"name": "red block", "shape": "box", "size": [0.04] * 3, "color": "red", "at": [0.5, 0.1]}
    ],
}
# Short timeouts keep the failure tests quick, and more frames a second keep all of them so.
QUICK = {"camera.timeout_s": 2.0, "execution.timeout_s": 1.5, "gripper.timeout_s": 2.0}
QUICK |= {"camera.max_rate_hz": 5.0, "watchdog.clock_timeout_s": 1.5, "watchdog.startup_s": 60.0}


@contextmanager
def private_graph():
    with private_environment() as environment, mock.patch.dict(os.environ, environment, clear=True):
        yield environment


class Rig:
    def __init__(self, folder, environment, scenario=ONE_BLOCK, parameters=None, **options):
        folder = Path(folder)
        folder.mkdir(exist_ok=True)
        if isinstance(scenario, dict):
            (folder / "scenario.yaml").write_text(yaml.safe_dump(scenario))
            scenario = folder / "scenario.yaml"
        self.scenario = load_scenario(scenario)
        flat = cell_parameters(self.scenario) | {"journal.directory": str(folder / "journals")}
        flat |= QUICK | (parameters or {})
        self.settings, self.namespace = build_settings(flat), options.get("namespace", "")
        cell = [str(scenario), f"--speed={options.get('speed', 2)}", "--camera-rate=8"]
        cell += options.get("cell", [])
        # Two simulators would both publish /clock, so each keeps its own.
        rules = [f"__ns:=/{self.namespace}", "/clock:=clock"]
        ros = [word for rule in rules for word in ("-r", rule)]
        self.graph = SimGraph(folder, environment, flat, cell, ros_arguments=ros)
        self.domain, self.statuses = int(environment["ROS_DOMAIN_ID"]), []

    def __enter__(self):
        with ExitStack() as stack:
            stack.enter_context(self.graph)
            self.client = stack.enter_context(PlannerClient(self.namespace, 90, self.domain))
            self._stack = stack.pop_all()
        return self

    def __exit__(self, *_):
        self._stack.close()

    def run(self, goal=TASK, when=None, then=None, after_s=0.0, timeout_s=120):
        """`then` is called once, `after_s` after a status line starts with `when`.

        It cancels the action by returning "cancel". `acted_s` is when it was called, and `cap_s`
        when the time budget ends.
        """
        self.statuses, self.acted_s, due, answer = [], None, [], []
        deadline_s, self.cap_s = time.monotonic() + timeout_s, float("inf")

        def show(status):
            self.statuses.append(f"{status.kind} {status.text}")
            if status.seconds_left:
                self.cap_s = min(self.cap_s, time.monotonic() + status.seconds_left)
            if when and not due and self.statuses[-1].startswith(when):
                due.append(time.monotonic() + after_s)

        def check():
            assert time.monotonic() < deadline_s, f"hung after {self.statuses[-3:]}"
            if due and self.acted_s is None and time.monotonic() >= due[0]:
                self.acted_s = time.monotonic()
                answer.append(then())

        self.client.check = check
        try:
            goal = RunTask.Goal(task=goal) if isinstance(goal, str) else goal
            return self.client.run(goal, show, lambda: "cancel" in answer)
        finally:
            self.client.check = lambda: None

    def calls(self, besides=""):
        """The skills that the last run called. Whether it must look depends on where it stopped."""
        skills = [line.split()[1] for line in self.statuses if line.startswith("call ")]
        return [skill for skill in skills if skill != besides]

    def wait(self, seconds):
        self.client.spin_until(lambda: False, seconds)

    def await_result(self, future, timeout_s=30):
        assert self.client.spin_until(future.done, timeout_s)
        return future.result()

    def trigger(self, service):
        client = self.client.node.create_client(Trigger, service)
        request = Probe(client, Trigger.Request())
        assert self.client.spin_until(request.answered, 60), f"{service} does not answer"
        self.client.node.destroy_client(client)
        return request.reply

    def signal(self, name, number=signal.SIGKILL):
        self.graph.processes[name].send_signal(number)

    def restart(self, name):
        self.graph.processes[name].wait(10)
        self.graph.start(name)

    def await_nodes(self):
        assert self.run(RunTask.Goal(task=TASK, dry_run=True)).outcome == "dry_run", self.statuses

    def revive(self):
        dead = [
            name for name, process in self.graph.processes.items() if process.poll() is not None
        ]
        for name in dead:
            self.restart(name)
        if dead:
            self.await_nodes()

    def start_over(self):
        """As at the start: no driver fault, no latch, the robot and the objects back."""
        self.graph.command("recover")
        self.graph.command("restart")
        self.graph.truth()
        self.revive()
        assert self.client.spin_until(lambda: self.trigger(names.CLEAR_LATCH).success, 10)

    def truth(self):
        return Truth.from_json(self.graph.truth())

    def in_tray(self, name="red block"):
        return self.truth().is_in(name, self.settings.places["tray"])

    def commands(self, since_s=0.0, kinds=("trajectory", "gripper")):
        """What the controllers received after that moment on the steady clock."""
        goals = self.graph.truth()["goals"]
        return [g for g in goals if g["kind"] in kinds and g["received_steady_s"] >= since_s]


@contextmanager
def own_rig(**options):
    """A rig in a graph and a folder of its own, with its nodes up."""
    with (
        private_graph() as environment,
        tempfile.TemporaryDirectory() as folder,
        Rig(folder, environment, **options) as rig,
    ):
        rig.await_nodes()
        yield rig
