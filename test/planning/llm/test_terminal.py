"""`planner-loop sim` on a terminal, through the real graph, with a scripted model."""

import json
import os
import pty
import subprocess
import sys

import yaml

from planner_loop_ros.config.share import share_dir
from test.planning.llm.scripted import ScriptedServer, goal, good_model

TASK = "I want the green block in the tray"


def test_a_models_goal_runs_once_the_operator_says_yes(tmp_path):
    reading = goal({"object": "green block", "relation": "in", "target": "tray"})
    ours, theirs = pty.openpty()
    with ScriptedServer(reading, good_model) as server, os.fdopen(ours, "r+b", 0) as terminal:
        llm = {"base_url": server.url, "model": "scripted", "vision": True}
        given = {"planner": {"kind": "llm"}, "llm": llm, "journal": {"directory": str(tmp_path)}}
        (params := tmp_path / "params.yaml").write_text(yaml.safe_dump(given))
        command = [sys.executable, "-m", "planner_loop_ros.cli.main", "sim", "--json"]
        command += [
            share_dir() / "config/scenarios/blocks.yaml",
            "--task",
            TASK,
            "--params",
            params,
        ]
        with subprocess.Popen(command, stdin=theirs, stderr=theirs, stdout=subprocess.PIPE) as cli:
            os.close(theirs)
            shown = b""
            while b"[y/N]" not in shown:
                shown += terminal.read(4096)
            assert b"the green block is in the tray" in shown and len(server.bodies) == 1
            terminal.write(b"y\n")
            try:
                while terminal.read(4096):
                    pass
            except OSError:  # How a terminal says that its other end has closed.
                result = json.load(cli.stdout)
    assert result["outcome"] == "done", result["reason"]
    assert result["truth"]["green block"][1] < -0.2 < result["truth"]["orange block"][1]
    assert len(server.states[1]["joints_rad"]) == 7
    image = server.bodies[1]["messages"][1]["content"][1]["image_url"]["url"]
    assert image.startswith("data:image/jpeg;base64,/9j/")
