"""The real loop on the model desk: seeded episodes, and the CPU time of one decision.

Run it from the repository's root: python -m bench.model_episodes [--episodes N] [--first-seed N]
"""

import argparse
import statistics
import sys
import time
from collections import Counter
from collections.abc import Callable
from typing import Any

from planner_loop_ros.core.budget import Budget
from planner_loop_ros.core.goals.goal import COLORS
from planner_loop_ros.core.world.layout import Layout, Place
from test.core.model_desk import ModelDesk, Thing
from test.core.model_episode import run_episode


def episodes(seeds: range) -> int:
    outcomes: Counter[str] = Counter()
    violations = 0
    for seed in seeds:
        episode = run_episode(seed)
        outcomes[episode.outcome] += 1
        violations += len(episode.violations)
        if episode.violations:
            print(f"seed {seed}, '{episode.task}': {', '.join(episode.violations)}", flush=True)
    print(f"{len(seeds)} episodes ended, with {violations} violations")
    print(", ".join(f"{outcome} {count}" for outcome, count in outcomes.most_common()))
    return violations


def decision_ms(task: str, count: int) -> tuple[list[float], list[float]]:
    """For each turn, the loop's own CPU time with the planner's, and the goal checker's."""
    things = [
        Thing(f"block {n}", COLORS[n % 12], (0.25 + 0.07 * (n % 10), -0.05 + 0.065 * (n // 10)))
        for n in range(count)
    ]
    desk = ModelDesk(things, layout=Layout(places={"tray": Place((0.55, -0.75), (1.0, 1.1))}))
    loop_ms: list[float] = []
    checker_ms: list[float] = []

    def charging(action: Callable[..., Any], *accounts: tuple[list[float], int]) -> Any:
        def timed(*arguments: Any) -> Any:
            started = time.process_time()
            result = action(*arguments)
            for account, sign in accounts:
                account[-1] += sign * (time.process_time() - started) * 1e3
            return result

        return timed

    def new_turn(question: Any) -> None:
        now_ms = time.process_time() * 1e3
        if loop_ms:
            loop_ms[-1] += now_ms
        loop_ms.append(-now_ms)
        checker_ms.append(0.0)
        desk.question = question

    desk.ask = new_turn
    desk.look, desk.call = (charging(port, (loop_ms, -1)) for port in (desk.look, desk.call))
    desk.answer = charging(desk.answer, (loop_ms, -1), (checker_ms, 1))
    desk.checker_look = charging(desk.checker_look, (checker_ms, -1))
    ending = desk.run(task, Budget(max_skill_calls=500, max_seconds=10_000))
    assert ending.outcome == "done", ending.reason
    return loop_ms[:-1], checker_ms[:-1]


def decisions() -> None:
    print("CPU ms for one decision, as median / 95th percentile")
    for task in ("clear the desk", "put everything except the red ones in the tray", "stack all"):
        for count, repeats in ((10, 10), (100, 1)):
            runs = [decision_ms(task, count) for _ in range(repeats)]
            loop, checker = (
                f"{statistics.median(ms):.2f} / {statistics.quantiles(ms, n=20)[-1]:.2f}"
                for ms in ([each for run in runs for each in run[part]] for part in (0, 1))
            )
            print(f"{count:4} objects: loop {loop}, goal checker {checker} ({task})")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--episodes", type=int, default=100_000)
    parser.add_argument("--first-seed", type=int, default=1_000_000)
    options = parser.parse_args()
    decisions()
    return int(episodes(range(options.first_seed, options.first_seed + options.episodes)) > 0)


if __name__ == "__main__":
    sys.exit(main())
