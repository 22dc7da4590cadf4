"""A local chat-completions server that says what a test tells it to, and a desk wired to it."""

import json
import select
import threading
from contextlib import suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from planner_loop_ros.core.stop import Stop
from planner_loop_ros.planning.llm.chat import Chat
from planner_loop_ros.planning.llm.endpoint import Endpoint
from planner_loop_ros.planning.llm.planner import LlmPlanner
from planner_loop_ros.planning.llm.settings import LlmSettings
from planner_loop_ros.planning.llm.translation import TaskReader


@dataclass
class Http:
    body: object = ""
    status: int = 200
    headers: dict = field(default_factory=dict)


SILENCE, DRIP, HANG_UP, BROKEN_OFF = "silence", "drip", "hang up", "broken off"


def says(content, finish_reason="stop", **message):
    text = json.dumps(content) if isinstance(content, dict | list) else content
    choice = {"message": {"role": "assistant", "content": text, **message}}
    usage = {"prompt_tokens": 70, "completion_tokens": 7}
    return Http({"choices": [choice | {"finish_reason": finish_reason}], "usage": usage})


def plan(*steps):
    keys = ("skill", "object", "target")
    steps = [dict(zip(keys, (*step, "-", "-"), strict=False)) for step in steps]
    return {"answer": "steps", "steps": steps, "why": ""}


def goal(*predicates):
    return says({"predicates": list(predicates), "cannot": ""})


def good_model(state):
    gripper = state["gripper"]
    if gripper["holds"]:
        return says(plan(("place", gripper["holds"], gripper["may_go_to"])))
    first = next(each for each in state["objects"] if "may_go_to" in each)
    return says(plan(("pick", first["id"]), ("place", first["id"], first["may_go_to"])))


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        server = self.server
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        content = body["messages"][-1]["content"]
        state = json.loads(content if isinstance(content, str) else content[0]["text"])
        reply = server.script[min(len(server.bodies), len(server.script) - 1)]
        server.bodies.append(body)
        server.states.append(state)
        server.headers.append(dict(self.headers))
        server.paths.append(self.path)
        with suppress(OSError):
            self._send(reply(state) if callable(reply) else reply)

    def _send(self, reply):
        if reply in (DRIP, BROKEN_OFF):
            self.wfile.write(b"HTTP/1.1 200 OK\r\nContent-Length: 99999\r\n\r\n{")
        if reply in (SILENCE, DRIP):
            while not select.select([self.connection], [], [], 0.01)[0]:
                self.wfile.write(b" " * (reply == DRIP))
            self.server.abandoned.set()
        if isinstance(reply, Http):
            data = (reply.body if isinstance(reply.body, str) else json.dumps(reply.body)).encode()
            self.send_response(reply.status)
            usual = {"Content-Type": "application/json", "Content-Length": len(data)}
            for name, value in (usual | reply.headers).items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(data)

    def log_message(self, *_):
        pass


class ScriptedServer(ThreadingHTTPServer):
    """Gives its replies in order, and the last from then on. One may be a function of the state."""

    def __init__(self, *script):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.script, self.abandoned = script, threading.Event()
        self.bodies, self.states, self.headers, self.paths = [], [], [], []
        self.url = f"http://127.0.0.1:{self.server_port}/v1"
        threading.Thread(target=self.serve_forever, args=(0.005,), daemon=True).start()

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()

    def settings(self, **changes):
        return LlmSettings(**{"base_url": self.url, "model": "scripted", "backoff_s": 0} | changes)


def run(desk, task, settings, stop=None, recorder=None, **more):
    """The ending, and the goal that awaits confirmation. Time is real, as it is for a request."""
    stop, recorder = stop or Stop(), recorder or desk.notebook
    chat = Chat(Endpoint(settings), stop, recorder, lambda: desk.loop.save())
    reader = TaskReader(desk.layout, chat)
    planner = LlmPlanner(chat, lambda: {"elbow": 1.234}, lambda frame: frame)
    ports = {"understand": reader.understand, "stop": stop, "recorder": recorder}
    return desk.run(task, planner=planner, **ports, **more), reader.proposed_goal
