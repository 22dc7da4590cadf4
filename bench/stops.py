"""Time from a request to stop, or a node's death, until the controller receives its cancel.

python -m bench.stops [--count N]
"""

import argparse
import random
import signal
import statistics

from test.graph.rig import Rig, own_rig

PHASES = {
    "looking": ("result", 0.0, 0.04),
    "planning": ("call", 0.0, 0.03),
    "moving": ("call", 0.3, 0.8),
}


def delay_ms(rig: Rig, asked_s: float) -> float:
    # The time cap is known only as closely as a status message's delivery.
    return 1000 * (rig.commands(asked_s - 0.02, ["cancel"])[0]["received_steady_s"] - asked_s)


def report(cause: str, delays_ms: list[float]) -> None:
    median, worst = statistics.median(delays_ms), max(delays_ms)
    print(f"{cause}: median {median:.0f} ms, worst {worst:.0f} ms of {len(delays_ms)}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--count", type=int, default=3, help="for each cause and phase")
    count, rng = parser.parse_args().count, random.Random(0)
    with own_rig(speed=1) as rig:
        causes = {
            "action cancel": lambda: "cancel",
            "stop service": rig.client.stop,
            "SIGINT to planner": lambda: rig.signal("planner", signal.SIGINT),
            "SIGTERM to planner": lambda: rig.signal("planner", signal.SIGTERM),
            "SIGTERM to skills": lambda: rig.signal("skills", signal.SIGTERM),
            "kill -9 planner": lambda: rig.signal("planner"),
            "kill -9 skills": lambda: rig.signal("skills"),
        }
        for cause, act in causes.items():
            delays_ms = []
            only_moving = "kill" in cause or "skills" in cause
            for when, earliest_s, latest_s in count * [
                moment for phase, moment in PHASES.items() if phase == "moving" or not only_moving
            ]:
                rig.start_over()
                if "kill" in cause:
                    rig.graph.command("controller slow inf")
                rig.run(when=when, after_s=rng.uniform(earliest_s, latest_s), then=act)
                rig.wait(1.0)
                delays_ms.append(delay_ms(rig, rig.acted_s))
            report(cause, delays_ms)
    delays_ms = []
    with own_rig(speed=1, parameters={"budget.max_seconds": 2.2}) as rig:
        for _ in range(3 * count):
            rig.start_over()
            rig.run()
            rig.wait(0.2)
            delays_ms.append(delay_ms(rig, rig.cap_s))
    report("time cap", delays_ms)


if __name__ == "__main__":
    main()
