import os
import time
from contextlib import closing

import pytest

from planner_loop_ros.core.errors import Fault, Stopped
from planner_loop_ros.motion.worker import PlannerProcess


class Moody:
    def timed(self, mood):
        if mood == "slow":
            time.sleep(0.3)
        if mood == "crash":
            os._exit(1)
        return mood


def test_a_stop_abandons_a_plan_and_a_crash_restarts_the_process(monkeypatch, request):
    monkeypatch.chdir(request.config.rootpath)

    def stop():
        raise Stopped("stop")

    with closing(PlannerProcess("test.motion.test_worker:Moody", (), 30)) as planner:
        planner.await_ready()
        planner.check_stop = stop
        with pytest.raises(Stopped):
            planner.timed("slow")
        planner.check_stop = lambda: None
        assert planner.timed("fine") == "fine"
        with pytest.raises(Fault, match="motion planner died"):
            planner.timed("crash")
        assert planner.timed("fine") == "fine"
