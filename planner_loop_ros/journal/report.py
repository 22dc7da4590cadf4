"""A stored run as one self-contained page."""

import base64
import json
from dataclasses import dataclass, field
from importlib import resources

import cv2
import jinja2

from planner_loop_ros.core.calls import Call, Reason, Result
from planner_loop_ros.core.errors import BadInput
from planner_loop_ros.core.evidence import Check
from planner_loop_ros.core.goals.verdict import Judgment, Verdict
from planner_loop_ros.core.memory import words
from planner_loop_ros.core.outcome import Ending, Outcome
from planner_loop_ros.core.situation import Plan
from planner_loop_ros.core.world import Look
from planner_loop_ros.journal.reader import Record, StoredRun
from planner_loop_ros.perception.annotate import annotate
from planner_loop_ros.perception.camera.frame_codec import decode_frame

MAX_FRAMES = 150
_MAX_WIDTH_PX = 800
_JPEG_QUALITY = 82
_GOOD, _BAD, _NOTE = "good", "bad", "note"
_TRUTH_TONES = {Judgment.MET: _GOOD, Judgment.UNMET: _BAD, Judgment.UNKNOWN: _NOTE}
_SPENT_BEFORE = {
    "result": "skills",
    "look": "looking",
    "verdict": "goal checks",
    "plan": "planning",
    "goal": "planning",
    "llm_reply": "planning",
}


@dataclass(frozen=True)
class Line:
    label: str
    text: str
    tone: str = ""
    details: tuple[str, ...] = ()
    folded: str = ""
    """A long record, such as a language model's prompt, that opens on a click."""


@dataclass
class ReportedTurn:
    """A look, and all that followed before the next."""

    at_s: float
    look: Record | None
    lines: list[Line] = field(default_factory=list)
    image: str = ""
    no_image: str = ""

    @property
    def setbacks(self) -> list[Line]:
        return [line for line in self.lines if line.tone == _BAD and line.label != "ending"]


def _look_line(look: Look) -> Line:
    details = [
        f"{each.last_seen.id} is {'hidden' if each.hidden else 'not where it was'}"
        for each in look.missing
    ]
    details += ["something is reaching in"] * bool(look.intruders)
    details += [f"unseen patches of desk: {len(look.unseen)}"] * bool(look.unseen)
    holding = ", which reads as holding" if look.gripper_holds else ""
    details.append(f"the gripper is open {look.gripper_width_m * 1000:.0f} mm{holding}")
    names = (f"{each.id} ({each.label})" if each.label else each.id for each in look.objects)
    return Line("look", ", ".join(names) or "no objects", details=tuple(details))


def _verdict_line(verdict: Verdict) -> Line:
    details = (f"{each.predicate}: {each.why or each.truth}" for each in verdict.findings)
    tone = _GOOD if verdict.truth == Judgment.MET else ""
    return Line("goal check", verdict.truth, tone, tuple(details))


def _ending_tone(outcome: Outcome) -> str:
    return {Outcome.DONE: _GOOD, Outcome.DRY_RUN: _NOTE, Outcome.CANCELED: _NOTE}.get(outcome, _BAD)


def _line(record: Record, took_s: float) -> Line:
    match record.kind:
        case "look":
            return _look_line(record.read(Look))
        case "verdict":
            return _verdict_line(record.read(Verdict))
        case "check":
            check = record.read(Check)
            text = f"{words(check.step)} is {check.truth}: {check.text}"
            return Line("step check", text, _TRUTH_TONES[check.truth])
        case "plan":
            plan = record.read(Plan)
            return Line("plan", "; ".join(map(words, plan.steps)) or plan.cannot or "done")
        case "call":
            call = record.read(Call)
            again = f" (try {call.attempt + 1})" if call.attempt else ""
            return Line("call", words(call.step) + again, "act")
        case "result":
            result = record.read(Result)
            text = f"{result.reason.name} after {took_s:.1f} s: {result.message}"
            return Line("skill says", text, "" if result.reason == Reason.OK else _BAD)
        case "ending":
            ending = record.read(Ending)
            text = f"{ending.outcome}: {ending.reason}"
            return Line("ending", text, _ending_tone(ending.outcome))
        case "resume":
            return Line("resumed", f"after {record.data['after']}", _NOTE)
        case "recovery" | "refusal" | "subtask":
            return Line(
                record.kind, record.data["text"], _BAD if record.kind == "refusal" else _NOTE
            )
    folded = json.dumps(record.data, indent=1, ensure_ascii=False)
    return Line(record.kind.replace("_", " "), "", folded=folded)


def _timeline(run: StoredRun) -> tuple[list[ReportedTurn], dict[str, float]]:
    """The turns, and the seconds spent on each kind of work."""
    turns: list[ReportedTurn] = []
    spent, before_s = dict.fromkeys((*_SPENT_BEFORE.values(), "other"), 0.0), 0.0
    for record in run.records:
        took_s, before_s = max(0.0, record.at_s - before_s), record.at_s
        spent[_SPENT_BEFORE.get(record.kind, "other")] += took_s
        if record.kind == "goal":
            continue
        if record.kind == "look" or not turns:
            turns.append(ReportedTurn(record.at_s, record if record.kind == "look" else None))
        turns[-1].lines.append(_line(record, took_s))
    if run.outcome is None and run.records and run.records[-1].kind == "call":
        spent["skills"] += max(0.0, run.memory.seconds - before_s)
    return turns, spent


def _jpeg(stored: bytes, look: Look) -> str:
    frame = decode_frame(stored)
    # The journal does not hold the table's height; what stands lowest stands on it.
    table_z = min((seen.bottom for seen in look.objects), default=0.0)
    pixels = cv2.cvtColor(annotate(frame, look, table_z), cv2.COLOR_RGB2BGR)
    if (scale := _MAX_WIDTH_PX / pixels.shape[1]) < 1:
        pixels = cv2.resize(pixels, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
    data = cv2.imencode(".jpg", pixels, [cv2.IMWRITE_JPEG_QUALITY, _JPEG_QUALITY])[1].tobytes()
    return base64.b64encode(data).decode()


def _add_images(run: StoredRun, turns: list[ReportedTurn]) -> None:
    """A long run keeps its first and last frames, then those with setbacks, then with calls."""

    def interest(turn: ReportedTurn) -> tuple[bool, bool, bool, float]:
        calls = any(line.label == "call" for line in turn.lines)
        return turn is turns[0] or turn is turns[-1], bool(turn.setbacks), calls, turn.at_s

    for rank, turn in enumerate(sorted(turns, key=interest, reverse=True)):
        if turn.look is None:
            continue
        if rank >= MAX_FRAMES:
            turn.no_image = f"Left out: a page holds {MAX_FRAMES} frames."
        elif not (stored := run.frame(turn.look)):
            turn.no_image = "No frame was stored."
        else:
            try:
                turn.image = _jpeg(stored, turn.look.read(Look))
            except BadInput as error:
                turn.no_image = str(error)


def _headline(run: StoredRun) -> Line:
    if ending := run.ending:
        return Line(ending.outcome, ending.reason, _ending_tone(ending.outcome))
    reason = "The journal has no ending: the planner node was killed, or is still running."
    if (open_call := run.memory.pending) and open_call.result is None:
        reason += (
            f" The last call, '{words(open_call.step)}', has no result; the arm may have moved."
        )
    return Line("unfinished", reason, _BAD)


def render(run: StoredRun) -> str:
    turns, spent = _timeline(run)
    _add_images(run, turns)
    source = resources.files(__package__).joinpath("report.html").read_text("utf-8")
    template = jinja2.Template(
        source, autoescape=True, undefined=jinja2.StrictUndefined, trim_blocks=True
    )
    return template.render(
        run=run,
        headline=_headline(run),
        turns=turns,
        spent=spent,
        total_s=sum(spent.values()),
    )
