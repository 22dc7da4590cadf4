"""Runs of the model desk with a real journal."""

from planner_loop_ros.core.memory import Memory
from planner_loop_ros.journal.reader import read_run
from planner_loop_ros.journal.writer import Journal
from test.core.model_desk import ModelDesk, blocks


def journalled(settings, desk=None, task="clear the desk", log=print, **options):
    desk, memory = desk or ModelDesk(blocks("red")), Memory("task", task)
    with Journal.create(settings, memory, log, lambda: desk.now_s) as journal:
        desk.run(task, memory=memory, recorder=journal, **options)
    return read_run(journal.path)


def stopping(*colors):
    desk = ModelDesk(blocks(*colors))
    desk.after_call = lambda call: len(desk.calls) == 1 and desk.stop.request()
    return desk


def resumed(path, desk):
    run = read_run(path)
    with Journal.reopen(path, clock=lambda: desk.now_s) as journal:
        desk.run("", memory=run.memory, last_look=run.last_look, recorder=journal)
    return read_run(path)
