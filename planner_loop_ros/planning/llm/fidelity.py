"""Holds a model's goal against the task's own words, so that it cannot swap one object for another.

It knows nothing of meaning. That is why an operator still confirms the goal.
"""

from itertools import takewhile

from planner_loop_ros.core.errors import BadInput
from planner_loop_ros.core.goals.goal import COLORS, Description, Goal, Relation
from planner_loop_ros.planning.phrases import VERBS, singular
from planner_loop_ros.planning.words import ARTICLES, split


def _vocabulary(text: str) -> frozenset[str]:
    return frozenset(map(singular, text.split()))


_DETERMINERS = ARTICLES | _vocabulary("that this those these his her their all every each any both")
_ANYTHING = _vocabulary("one thing object item")
_WHOLE_DESK = _vocabulary(
    "everything anything all every tidy clear clean empty declutter sort mess stuff clutter rest "
    "lot spotless"
)
_SPARING = _vocabulary("not no never don dont t except without leave keep stay spare touch alone")
"""These are accounted for only by a goal that spares something."""
_FILLER = (_DETERMINERS | _ANYTHING | _WHOLE_DESK | frozenset(VERBS)) | _vocabulary(
    """
    desk table tabletop workspace surface top color colored matching same own other else
    and but then first so also too just now after afterwards finally
    in into inside on onto atop to from of off out up away back down with for by where there here
    i me we us you it them they s d ll m re which what is are be do does has have
    can could would will should must may please kindly thanks thank hey hi robot like want need
    make sure let go goes belong end sit rest live toss throw chuck pop stick stow store pack pile
    collect gather fetch transfer shift lying sitting nice neat
    """
)


def leftover_words(task: str, goal: Goal) -> list[str]:
    """The task's words that `goal` does not account for.

    Raises `BadInput` if the goal names what the task does not, or drops what the task names.
    """
    spelled = split(task)
    words = list(map(_plain, spelled))
    predicates = [predicate for *_, predicate in goal.numbered()]
    descriptions = [each for predicate in predicates for each in predicate.descriptions]
    for description in descriptions:
        if not _is_named(description, words):
            raise BadInput(f"the task does not speak of {description}")
    phrases = [each.place for each in predicates]
    phrases += [f"{each.noun} {each.within}" for each in descriptions]
    used = {_plain(word) for phrase in phrases for word in split(phrase)}
    spares = any(each.excepting or each.relation == Relation.OUT_OF for each in predicates)
    known = used | _FILLER | (_SPARING if spares else set())
    for at, word in enumerate(words):
        nouns = _nouns_from(words, at + 1) if word in _DETERMINERS or word in COLORS else []
        if word in COLORS and word not in used:
            raise BadInput(f"it leaves out '{word}'")
        if nouns and used.isdisjoint(nouns):
            raise BadInput(f"it leaves out '{' '.join(nouns):.80}'")
    pairs = zip(spelled, words, strict=True)
    return list(dict.fromkeys(raw for raw, word in pairs if word.isalnum() and word not in known))


def _plain(word: str) -> str:
    word = "stuff" if word in ("things", "objects", "items") else singular(word)
    return "block" if word in ("box", "cube") else word


def _nouns_from(words: list[str], at: int) -> list[str]:
    """The run of words from `at` on that may be the name of something."""

    def may_name(word: str) -> bool:
        return word.isalpha() and not (word in _FILLER or word in _SPARING or word in COLORS)

    return list(takewhile(may_name, words[at:]))


def _is_named(description: Description, words: list[str]) -> bool:
    noun = [_plain(word) for word in split(f"{description.label} {description.shape}")]
    starts = [at for at in range(len(words)) if words[at : at + len(noun)] == noun]
    if description.color:
        return bool(starts) and any(
            _may_qualify(words, at, noun)
            for at, word in enumerate(words)
            if word == description.color
        )
    if noun:
        # "The purple block" must not become whichever block there is.
        return any(at == 0 or words[at - 1] not in COLORS for at in starts)
    return not (_WHOLE_DESK if description.every else _ANYTHING).isdisjoint(words)


def _may_qualify(words: list[str], at: int, noun: list[str]) -> bool:
    """Whether the color at `at` stands before `noun`, or before no noun at all."""
    while words[at : at + 1] and words[at] in COLORS:
        joined = words[at + 1 : at + 2] in (["and"], ["or"], [","])
        at += 2 if joined and set(words[at + 2 : at + 3]) & set(COLORS) else 1
    following = _nouns_from(words, at)
    return not following or bool(noun and noun[-1] in following)
