"""Task text to goal, with no model. Every word must be accounted for."""

from dataclasses import replace

from planner_loop_ros.core.errors import BadInput
from planner_loop_ros.core.goals.claims import check_goal, colored_places
from planner_loop_ros.core.goals.goal import COLORS, Description, Goal, Predicate, Relation
from planner_loop_ros.core.world.layout import DESK, Layout
from planner_loop_ros.planning import phrases
from planner_loop_ros.planning.phrases import CLEAR_VERBS, PUT_VERBS, TAKE_VERBS, VERBS
from planner_loop_ros.planning.words import NotUnderstood, Words

__all__ = ["NotUnderstood", "parse_task"]

_IN = ("into", "in to", "inside of", "inside", "in")
_ON = ("on top of", "onto", "on to", "on", "atop")
_OUT = ("out of", "out from", "from", "off of", "off")
_EXCEPT = ("except for", "except", "but not", "but", "apart from", "other than", "excluding")
_SAME = ("matching", "same", "own", "corresponding")
_OTHER = ("mismatched", "mismatching", "non matching", "different", "differently", "another")
_EVERYTHING = Description(every=True)


def parse_task(text: str, layout: Layout) -> Goal:
    """Raise `NotUnderstood`, or `BadInput` if it is understood and cannot be right."""
    return check_goal(_Parser(Words(text), layout).task(), layout)


def clearing_place(layout: Layout) -> str:
    if not layout.clear_into:
        choice = f"name one of {', '.join(layout.places)}, or set clear_into"
        raise BadInput(
            f"no place to clear into: {choice if layout.places else 'the cell has none'}"
        )
    return layout.clear_into


def color_holders(noun: Description, layout: Layout) -> tuple[str, Description | None]:
    """Where "matching colors" puts things: places named with a color, or else labelled objects."""
    word = noun.label or {"block": "box"}.get(noun.shape, noun.shape)
    word = "" if word == "place" else word
    if not colored_places(word, layout).keys().isdisjoint(COLORS):
        return word, None
    if not noun.label:
        raise BadInput("no place has a color in its name; say what to match, such as 'bowls'")
    return "", replace(noun, every=True)


class _Parser:
    def __init__(self, words: Words, layout: Layout) -> None:
        self._words, self._layout = words, layout
        self._earlier: list[Predicate] = []
        self._last: list[Predicate] = []
        self._new_subtask = False

    def task(self) -> Goal:
        words = self._words
        if not words.peek():
            raise BadInput("the task is empty")
        subtasks: list[list[Predicate]] = [[]]
        words.take("first")
        verb = ""
        while True:
            # "Put A in the tray and B in the bin" shares its verb.
            shares_verb = phrases.starts_object(words) or words.peek() == "rest"
            verb = words.take(*VERBS) or (verb if shares_verb else "")
            self._last = self._clause(verb)
            self._earlier += self._last
            subtasks[-1] += self._last
            if not words.peek():
                return Goal(tuple(tuple(dict.fromkeys(each)) for each in subtasks))
            joined = words.take("and") or words.after_pause or words.peek() in VERBS
            self._new_subtask = bool(words.take("then"))
            if self._new_subtask:
                subtasks.append([])
            elif not joined:
                raise words.expected("'and', 'then' or the end of the task")

    def _clause(self, verb: str) -> list[Predicate]:
        if verb in CLEAR_VERBS:
            return self._clear()
        if verb in TAKE_VERBS:
            return self._take(verb)
        if verb in PUT_VERBS:
            self._words.take("up")
            by_itself = verb == "sort" and self._words.peek() == "by"
            return self._put(verb, *(([_EVERYTHING], []) if by_itself else self._subjects()))
        raise self._words.expected("a verb: clear, put, take, stack or sort")

    def _clear(self) -> list[Predicate]:
        words, layout = self._words, self._layout
        words.take("up", "off", "out")
        what, spared = [_EVERYTHING], list[Description]()
        source = phrases.region(words, layout)
        if not source:
            what, spared = self._subjects()
            source = what[-1].within or (words.take(*_OUT) and phrases.region(words, layout))
        if not source:
            raise words.expected("'off the desk', or a place to empty")
        words.take("up", "off", "out")
        spared += self._exceptions()
        place = ""
        if words.take(*_IN, *_ON, "to") and not (place := phrases.region(words, layout)):
            raise words.expected(f"a place ({', '.join(layout.places)})")
        what = [replace(each, within=source) for each in what]
        if place:
            return self._predicates(Relation.IN, what, spared, place)
        if source == DESK:
            return self._predicates(Relation.CLEARED, what, spared, clearing_place(layout))
        return self._predicates(Relation.OUT_OF, what, spared, source)

    def _take(self, verb: str) -> list[Predicate]:
        words = self._words
        words.take("up", "out")
        what, spared = self._subjects()
        words.take("up")
        source, holder = what[-1].within, None
        if not source and words.take(*_OUT):
            source, holder = phrases.target(words, self._layout)
            what = [replace(each, within=source) for each in what]
        elif not source and words.take("out") and self._last:
            source, holder = self._last[-1].place, self._last[-1].onto
        words.take("again")
        spared += self._exceptions()
        puts = [f"and {put} {it}" for put in PUT_VERBS for it in ("it", "them")]
        if words.take(*puts):
            if holder and any(each.every for each in what):
                raise NotUnderstood(f"objects cannot be chosen by being in or on {holder}")
            return self._put("put", what, spared)
        if source == DESK:
            return self._predicates(Relation.CLEARED, what, spared, clearing_place(self._layout))
        if not (source or holder):
            raise words.expected(f"'out of' a place, or 'and put it' somewhere, after '{verb}'")
        return self._predicates(Relation.OUT_OF, what, spared, source, holder)

    def _put(
        self, verb: str, what: list[Description], spared: list[Description]
    ) -> list[Predicate]:
        words, layout = self._words, self._layout
        if verb == "sort" and words.take("by color"):
            place, onto = color_holders(Description(), layout)
            return self._predicates(Relation.MATCHED, what, spared, place, onto)
        if words.take("away"):
            return self._predicates(Relation.CLEARED, what, spared, clearing_place(layout))
        if verb == "move" and words.take("out of"):
            place, onto = phrases.target(words, layout)
            what = [replace(each, within=place) for each in what]
            return self._predicates(Relation.OUT_OF, what, spared, place, onto)
        words.take("back", "down")
        if verb == "stack" and words.take("on top of each other", "on each other", "up"):
            return self._stack(what, spared, "")
        preposition = words.take(*_IN, *_ON, "to")
        if not preposition:
            if verb == "stack":
                return self._stack(what, spared, "")
            raise words.expected("'in' or 'on', and a target")
        if by_color := self._by_color():
            relation, noun = by_color
            return self._predicates(relation, what, spared, *color_holders(noun, layout))
        place, onto = phrases.target(words, layout)
        if verb == "stack" and place and (len(what) > 1 or what[0].every):
            return self._stack(what, spared, place)
        if onto and preposition == "to" and not onto.label:
            raise NotUnderstood(f"'to {onto}' could mean on it or beside it; say 'on'")
        on = onto and preposition in _ON
        return self._predicates(Relation.ON if on else Relation.IN, what, spared, place, onto)

    def _stack(
        self, what: list[Description], spared: list[Description], place: str
    ) -> list[Predicate]:
        if len(what) > 1 or not what[0].every:
            raise NotUnderstood("say what goes on what: 'stack the red block on the blue block'")
        return self._predicates(Relation.STACKED, what, spared, place)

    def _by_color(self) -> tuple[Relation, Description] | None:
        """Either "their matching bowls" or "the bowls with matching colors"."""
        words, start = self._words, self._words.at
        words.take("their", "its")
        if kind := words.take(*_SAME, *_OTHER):
            colored = words.take("colored", "colors", "color")
            noun = phrases.noun_phrase(words) or (Description() if colored else None)
            if not colored and kind in ("same", "own", "different", "another"):
                noun = None
        elif (noun := phrases.noun_phrase(words)) and words.take("by color"):
            kind = "matching"
        elif noun and words.take("with", "of"):
            words.take("their", "its")
            kind = words.take(*_SAME, *_OTHER)
            kind = words.take("colors", "color") and kind
        if noun and kind:
            return (Relation.MATCHED if kind in _SAME else Relation.MISMATCHED), noun
        words.at = start
        return None

    def _subjects(self) -> tuple[list[Description], list[Description]]:
        """The objects that a clause is about, and those that it leaves out."""
        words = self._words
        if pronoun := words.take("it", "them all", "them"):
            return self._referred_to(pronoun)
        spared = []
        if words.take("everything else", "rest"):
            what, spared = [_EVERYTHING], [each.what for each in self._earlier]
            if not spared or any(each.excepting or each.what.within for each in self._earlier):
                raise NotUnderstood("it is not clear what 'the rest' leaves out")
        else:
            what = phrases.objects(words)
        spared += self._exceptions()
        start = words.at
        # "On the desk" says where they are only if a target still follows.
        preposition = words.take("from", "on")
        source = preposition and phrases.region(words, self._layout)
        follows = words.peek() in ("in", "into", "inside", "on", "onto", "to", "away")
        if source and (preposition == "from" or (source == DESK and follows)):
            what = [replace(each, within=source) for each in what]
            spared += self._exceptions()
        else:
            words.at = start
        return what, spared

    def _referred_to(self, pronoun: str) -> tuple[list[Description], list[Description]]:
        what = [each.what for each in self._last]
        several = len(what) > 1 or any(each.every for each in what)
        if self._new_subtask:
            what = [each if each.every else replace(each, within="") for each in what]
        if (
            not what
            or several == (pronoun == "it")
            or (self._last[0].onto and self._last[0].relation != Relation.OUT_OF)
            or (self._new_subtask and any(each.within for each in what))
        ):
            raise NotUnderstood(f"it is not clear what '{pronoun}' stands for")
        return what, [spared for each in self._last for spared in each.excepting]

    def _exceptions(self) -> list[Description]:
        return phrases.objects(self._words) if self._words.take(*_EXCEPT) else []

    def _predicates(
        self,
        relation: Relation,
        what: list[Description],
        spared: list[Description],
        place: str,
        onto: Description | None = None,
    ) -> list[Predicate]:
        excepting = tuple(dict.fromkeys([*spared, *self._exceptions()]))
        if excepting and not any(each.every for each in what):
            raise BadInput(f"{what[0]} is one object, so nothing can be excepted from it")
        if both := [each for each in what if each in excepting]:
            raise BadInput(f"{both[0]} is both asked for and excepted")
        return [
            Predicate(relation, each, place, onto, excepting if each.every else ()) for each in what
        ]
