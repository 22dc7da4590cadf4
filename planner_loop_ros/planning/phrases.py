"""Noun phrases: the objects and targets that a task speaks of."""

import difflib
from dataclasses import replace

from planner_loop_ros.core.errors import BadInput
from planner_loop_ros.core.goals.goal import COLORS, Description
from planner_loop_ros.core.world.layout import DESK, Layout
from planner_loop_ros.planning.words import Words, split

PUT_VERBS = ("put", "place", "move", "stack", "set", "drop", "bring", "sort")
TAKE_VERBS = ("take", "remove", "get", "lift", "pick", "grab")
CLEAR_VERBS = ("clear", "clean", "tidy", "empty")
VERBS = (*PUT_VERBS, *TAKE_VERBS, *CLEAR_VERBS)

_NOUNS = {
    **dict.fromkeys(("block", "box", "cube"), "block"),
    "cylinder": "cylinder",
    **dict.fromkeys(("one", "thing", "object", "item"), ""),
}
_PLURAL_IN_FORM = ("scissors", "pliers", "tweezers", "glasses", "headphones", "tongs", "lens")
_PLURALS = {"knives": "knife", "mice": "mouse", "cookies": "cookie", "dice": "dice"}
_MAX_LABEL_WORDS = 2
_LONGEST_NOUN_WITH_SUFFIX = 5
"""'ring' and 'jelly' are things; a longer word that ends so is taken for a verb or an adverb."""
_TYPO_LIKENESS = 0.75
"""A noun that is this like a place's name is taken for that name, misspelt."""
# A label that swallowed one of these would drop a negation, a condition or a relation.
_GRAMMAR_WORDS = """
not no never nor none nothing neither dont don t without except excluding but only instead if
unless when whenever while until after before once again twice then first finally last and or
either both also too maybe perhaps so as than because now later tomorrow today in into inside on
onto atop to from of off out outside at by with for up down over under underneath below beneath
above beside besides behind between near next nearest closest around against across along among
toward towards away apart back here there where upside left right front rear top bottom middle
center centre far farthest upright sideways together big bigger biggest small smaller smallest
large larger largest little tall taller tallest short shorter shortest long longer longest heavy
heavier heaviest light dark it its them they their this that these those which what who is are was
be has have do does all every each everything anything something some any other others another
else rest most same different matching mismatched half few several many two three four five six
seven eight nine ten second third desk table floor leave keep color colors colored
"""
_NEVER_NOUNS = frozenset(_GRAMMAR_WORDS.split()).union(VERBS, COLORS)


def singular(word: str) -> str:
    if word in _PLURALS or word in _PLURAL_IN_FORM or word.endswith(("ss", "us")):
        return _PLURALS.get(word, word)
    if word.endswith("ies") and len(word) > len("ties"):
        return word[:-3] + "y"
    if word.endswith(("xes", "ches", "shes", "sses", "atoes")):
        return word[:-2]
    return word.removesuffix("s") or word


def objects(words: Words) -> list[Description]:
    """A list such as "the red and the blue block, the mug and all cylinders"."""
    found = _group(words)
    while True:
        at, known_noun = words.at, not found[-1].label
        joined = words.take("and") or words.after_pause
        # Punctuation may be left out, but only where no unknown word could be a relation.
        unmarked = known_noun and (words.after_article or words.peek() in COLORS)
        if not ((joined or unmarked) and starts_object(words)):
            words.at = at
            return found
        found += _group(words)


def starts_object(words: Words) -> bool:
    word = words.peek()
    return word in (*COLORS, "all", "every", "each", "everything") or _could_be_noun(word)


def _group(words: Words, shared: bool = True) -> list[Description]:
    """Descriptions that share a noun: "the red and blue blocks"."""
    quantifier = words.take("all of", "all", "every", "each of", "each", "everything")
    colors = []
    while words.peek() in COLORS:
        colors.append(words.next())
        if not shared:
            break
        if words.peek() == "and" and words.peek(1) in COLORS:
            words.next()
    bare = quantifier == "everything" or bool(colors and (words.after_article or words.after_pause))
    noun = None if bare else noun_phrase(words)
    if noun is None and not (colors or quantifier in ("all", "everything")):
        raise words.expected("an object, such as 'the red block'")
    noun = noun or Description()
    every = noun.every or bool(quantifier)
    return [replace(noun, color=color, every=every) for color in colors or [""]]


def noun_phrase(words: Words) -> Description | None:
    if (known := singular(words.peek())) in _NOUNS:
        return Description(shape=_NOUNS[known], every=words.next() != known)
    if not _could_be_noun(words.peek()):
        return None
    label = [words.next()]
    while len(label) < _MAX_LABEL_WORDS and _continues_label(words):
        label.append(words.next())
    noun = singular(label[-1])
    return Description(label=" ".join([*label[:-1], noun]), every=noun != label[-1])


def _could_be_noun(word: str) -> bool:
    return word.isalpha() and word not in _NEVER_NOUNS


def _continues_label(words: Words) -> bool:
    word = words.peek()
    return (
        _could_be_noun(word)
        and singular(word) not in _NOUNS
        and not (words.after_article or words.after_pause)
        and not (len(word) > _LONGEST_NOUN_WITH_SUFFIX and word.endswith(("ing", "ly", "ed")))
    )


def region(words: Words, layout: Layout) -> str:
    """The name of a place, or `DESK`; empty if neither comes next."""
    for name in sorted(layout.places, key=len, reverse=True):
        if words.take_name(name):
            return name
    if words.take("desk", "table top", "tabletop", "table"):
        return DESK
    # "The tray" will do for the only "left tray".
    named = [name for name in layout.places if words.peek() in split(name)[-1:]]
    if len(named) > 1:
        raise BadInput(f"'{words.peek()}' is ambiguous: it could be {' or '.join(named)}")
    if named:
        words.next()
    return named[0] if named else ""


def target(words: Words, layout: Layout) -> tuple[str, Description | None]:
    """A region's name, or else one object."""
    if name := region(words, layout):
        return name, None
    if not starts_object(words):
        raise words.expected(f"a place ({', '.join([*layout.places, DESK])}) or an object")
    (onto,) = _group(words, shared=False)
    if onto.every:
        raise BadInput(f"the target must be one place or one object, not {onto}")
    kinds = {word for name in layout.places for word in split(name)}
    if onto.label and difflib.get_close_matches(
        onto.label.split()[-1], kinds, cutoff=_TYPO_LIKENESS
    ):
        places = ", ".join(layout.places)
        raise BadInput(f"there is no place called '{onto.noun}'; the places are: {places}")
    return "", onto
