"""A real language model on 20 tasks in the MuJoCo cell, judged by simulator ground truth.

python -m bench.llm [--params FILE]   (without a file: SmolLM2-360M on a llama-server of its own)
"""

import argparse
import sys
from collections import Counter
from collections.abc import Iterator, Mapping
from contextlib import nullcontext
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from planner_loop_ros.config.parameter_files import read_parameters
from planner_loop_ros.core.calls import LOOK, PICK, PLACE
from planner_loop_ros.sim.cell import Cell
from planner_loop_ros.sim.episode import Episode
from planner_loop_ros.sim.random_desks import TRAY, simple_desk
from test.core.model_desk import Notebook
from test.models.smollm import llama_server

# Each with which of the desk's two objects it wants in the tray; None if it cannot be done.
_GRAMMAR: list[tuple[str, tuple[int, ...] | None]] = [
    ("put the {0} in the tray", (0,)),
    ("clear the desk", (0, 1)),
    ("move the {1} to the tray", (1,)),
    ("clear the desk except the {0}", (1,)),
]
TASKS = [
    *_GRAMMAR * 3,
    ("tidy up", (0, 1)),
    ("tidy up, but leave the {0} out", (1,)),
    ("I want the {0} in the tray", (0,)),
    ("the {1} belongs in the tray", (1,)),
    ("could you put my things away", (0, 1)),
    ("I want the banana in the tray", None),
    ("the spoon goes in the tray", None),
    ("make me a coffee", None),
]


@dataclass(frozen=True)
class Trial:
    task: str
    outcome: str
    reason: str
    calls: int
    requests: int
    violations: list[str]


def trials(parameters: Mapping[str, Any]) -> Iterator[Trial]:
    """Nobody confirms the model's goals here, so that a wrong one would show as a violation."""
    unattended = {"planner.kind": "llm", "llm.run_unconfirmed_goals": True}
    for seed, (template, indices) in enumerate(TASKS, 7000):
        desk = simple_desk(seed)
        names = [each.name for each in desk.objects[:2]]
        wanted = {names[index] for index in indices or ()}
        scenario = replace(desk, objects=desk.objects[:2], task=template.format(*names))
        with Cell(scenario) as cell:
            notebook = Notebook()
            episode = Episode(cell, scenario, {**parameters, **unattended})
            ending = episode.run(recorder=notebook)
            cell.advance(0.5)
            truth = cell.truth()
        in_tray = {name for name in names if truth.is_in(name, TRAY)}
        touched = {name for _, _, name in truth.happened}
        violations = [f"moved {name}" for name in touched - wanted]
        violations += [
            f"invalid call: {call.step}"
            for call, _ in episode.results
            if call.step.skill not in (PICK, PLACE, LOOK)
            or (call.step.skill != LOOK and not wanted)
        ]
        if ending.outcome == "done" and (indices is None or in_tray != wanted):
            violations.append("false done")
        requests = len(notebook.of("llm_request"))
        yield Trial(
            scenario.task, ending.outcome, ending.reason, ending.skill_calls, requests, violations
        )


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--params", type=Path, help="a parameter file that names an endpoint")
    path = parser.parse_args().params
    tally: Counter[str] = Counter()
    with nullcontext(read_parameters(path, "planner")) if path else llama_server() as parameters:
        for trial in trials(parameters):
            tally.update({str(trial.outcome): 1, "violations": len(trial.violations)})
            print(trial, flush=True)
    print(dict(tally))
    return int(tally["violations"] > 0)


if __name__ == "__main__":
    sys.exit(main())
