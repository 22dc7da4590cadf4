"""What one observer has seen in one task. No single look decides what an object is."""

from dataclasses import dataclass, field

from planner_loop_ros.core.goals.goal import Description
from planner_loop_ros.core.goals.verdict import Judgment
from planner_loop_ros.core.world import Look, SeenObject
from planner_loop_ros.core.world.layout import DESK, Layout

_AGREEING_LOOKS = 2
_GLIMPSE_LASTS_LOOKS = 2
"""How long something that was never seen still is remembered."""

Votes = dict[str, int]


def location(seen: SeenObject, layout: Layout) -> str:
    """A place's name, `DESK`, or empty when it is outside both."""
    x, y, _ = seen.center
    return layout.place_at(x, y) or (DESK if layout.desk.contains(x, y) else "")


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

    @property
    def color(self) -> str:
        """Empty until the looks agree."""
        return next(
            (word for word in self.colors if self._is(word, self.colors) == Judgment.MET), ""
        )

    def fits(self, description: Description) -> Judgment:
        """Unknown while too few looks agree."""
        truth = Judgment.MET if self.real else Judgment.UNKNOWN
        for word, votes in self._asked(description):
            vote = self._is(word, votes)
            if vote == Judgment.UNMET:
                return vote
            if vote == Judgment.UNKNOWN:
                truth = vote
        return truth

    def differs_from(self, description: Description) -> bool:
        """Whether it is known to be something else, which having no label does not show."""
        return any(
            self._is(word, votes) == Judgment.UNMET and max(votes.values(), default=0) > 1
            for word, votes in self._asked(description)
        )

    def glimpsed_as(self, description: Description) -> bool:
        return all(word in votes for word, votes in self._asked(description))

    def _asked(self, description: Description) -> list[tuple[str, Votes]]:
        pairs = (
            (description.color, self.colors),
            (description.shape, self.shapes),
            (description.label, self.labels),
        )
        return [pair for pair in pairs if pair[0]]

    def _is(self, word: str, votes: Votes) -> Judgment:
        ayes = votes.get(word, 0)
        if ayes < _AGREEING_LOOKS:
            return Judgment.UNMET if self.sightings - ayes >= _AGREEING_LOOKS else Judgment.UNKNOWN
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
        shape = "" if seen.shape == "object" else seen.shape
        for word, votes in (
            (seen.color, known.colors),
            (shape, known.shapes),
            (seen.label, known.labels),
        ):
            if word:
                votes[word] = votes.get(word, 0) + 1
