"""What one observer has seen in one task. No single look decides what an object is."""

from dataclasses import dataclass, field

from planner_loop_ros.core.goals.goal import Description
from planner_loop_ros.core.goals.verdict import Judgment
from planner_loop_ros.core.world import Look, SeenObject
from planner_loop_ros.core.world.layout import DESK, Layout

AGREEING_LOOKS = 2
_GLIMPSE_LASTS_LOOKS = 2
"""How long something that was never seen still is remembered."""

_ATTRIBUTES = ("color", "shape", "label")

Votes = dict[str, int]


def location(seen: SeenObject, layout: Layout) -> str:
    """A place's name, `DESK`, or empty when it is outside both."""
    x, y, _ = seen.center
    return layout.place_at(x, y) or (DESK if layout.desk.contains(x, y) else "")


def _asked(description: Description) -> list[tuple[str, str]]:
    return [(each, word) for each in _ATTRIBUTES if (word := getattr(description, each))]


@dataclass
class Known:
    first_look: int
    last_look: int = 0
    moved_look: int = 0
    """The last look in which it was not still."""
    sightings: int = 0
    real: bool = False
    """Seen still at least once; anything else may be sensor noise."""
    left_spot: bool = False
    """Its last spot has been seen empty since."""
    spot: str = ""
    """What it last stood on or in."""
    seen_in: dict[str, int] = field(default_factory=dict)
    """For each place, and `DESK`, the last subtask during which it was there."""
    colors: Votes = field(default_factory=dict)
    shapes: Votes = field(default_factory=dict)
    labels: Votes = field(default_factory=dict)
    recalled: Votes = field(default_factory=dict)
    """For each attribute, the sightings that did not measure it."""

    @property
    def color(self) -> str:
        """Empty until the looks agree."""
        return next((word for word in self.colors if self._is("color", word) == Judgment.MET), "")

    def fits(self, description: Description) -> Judgment:
        """Unknown while too few looks agree."""
        truth = Judgment.MET if self.real else Judgment.UNKNOWN
        for attribute, word in _asked(description):
            vote = self._is(attribute, word)
            if vote == Judgment.UNMET:
                return vote
            if vote == Judgment.UNKNOWN:
                truth = vote
        return truth

    def differs_from(self, description: Description) -> bool:
        """Whether it is known to be something else, which having no label does not show."""
        return any(
            self._is(attribute, word) == Judgment.UNMET
            and max(self.votes(attribute).values(), default=0) >= AGREEING_LOOKS
            for attribute, word in _asked(description)
        )

    def glimpsed_as(self, description: Description) -> bool:
        return all(word in self.votes(attribute) for attribute, word in _asked(description))

    def votes(self, attribute: str) -> Votes:
        return {"color": self.colors, "shape": self.shapes, "label": self.labels}[attribute]

    def _is(self, attribute: str, word: str) -> Judgment:
        votes, measured = self.votes(attribute), self.sightings - self.recalled.get(attribute, 0)
        ayes = votes.get(word, 0)
        if ayes < AGREEING_LOOKS:
            return Judgment.UNMET if measured - ayes >= AGREEING_LOOKS else Judgment.UNKNOWN
        noes = max((n for other, n in votes.items() if other != word), default=0)
        return Judgment.MET if ayes > noes else Judgment.UNMET if ayes < noes else Judgment.UNKNOWN


@dataclass
class ObjectHistory:
    looks: int = 0
    known: dict[str, Known] = field(default_factory=dict)
    bound: dict[str, str] = field(default_factory=dict)
    """The id that each singular description stands for; empty if it was only glimpsed."""

    def observe(self, look: Look, layout: Layout, subtask: int) -> None:
        self.looks += 1
        for seen in look.objects:
            self._count(seen, location(seen, layout), subtask)
        for part_id, whole_id in look.merged.items():
            self._merge(part_id, whole_id)
        for missing in look.missing:
            if not missing.hidden and (known := self.known.get(missing.last_seen.id)):
                known.left_spot = True
        self.known = {
            name: known
            for name, known in self.known.items()
            if known.real or self.looks - known.last_look < _GLIMPSE_LASTS_LOOKS
        }

    def _count(self, seen: SeenObject, where: str, subtask: int) -> None:
        known = self.known.get(seen.id) or self.known.setdefault(seen.id, Known(self.looks))
        known.last_look = self.looks
        known.sightings += 1
        known.left_spot = False
        known.spot = where if seen.support in (DESK, None) else str(seen.support)
        known.seen_in[where] = subtask
        if seen.still:
            known.real = True
        else:
            known.moved_look = self.looks
        for attribute in _ATTRIBUTES:
            word, votes = getattr(seen, attribute), known.votes(attribute)
            if attribute in seen.recalled:
                known.recalled[attribute] = known.recalled.get(attribute, 0) + 1
            elif word and (attribute, word) != ("shape", "object"):
                votes[word] = votes.get(word, 0) + 1

    def _merge(self, part_id: str, whole_id: str) -> None:
        """What was owed for the part is owed for the whole."""
        part, whole = self.known.get(part_id), self.known.get(whole_id)
        if part is None or whole is None:
            return
        del self.known[part_id]
        whole.real |= part.real
        for where, subtask in part.seen_in.items():
            whole.seen_in[where] = max(subtask, whole.seen_in.get(where, 0))
        self.bound = {
            key: whole_id if name == part_id else name for key, name in self.bound.items()
        }
