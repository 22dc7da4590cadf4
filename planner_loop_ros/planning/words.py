"""A task's text as a stream of words."""

import re
import unicodedata

from planner_loop_ros.core.errors import BadInput

MAX_TASK_CHARS = 2000
_QUOTED_WORDS = 6
ARTICLES = frozenset({"the", "a", "an", "my", "our", "your"})
_SPELLINGS = {
    "grey": "gray",
    "colour": "color",
    "colours": "colors",
    "coloured": "colored",
    "&": "and",
}
_PAUSES = ",;."
# Other symbols stay, as words that nothing accepts: "red/blue" must not pass for a list.
_WORD = re.compile(r"[^\W_]+|[^\s_!?:\"'`()\-\u2010-\u201f]")


class NotUnderstood(BadInput):
    """The grammar cannot read the text, though a language model might."""


def split(text: str) -> list[str]:
    plain = unicodedata.normalize("NFKC", text).replace("\ufeff", "").casefold()
    return [_SPELLINGS.get(word, word) for word in _WORD.findall(plain)]


class Words:
    """Articles and punctuation are passed over, but it remembers where they stood."""

    def __init__(self, text: str) -> None:
        if len(text) > MAX_TASK_CHARS:
            raise BadInput(f"the task has {len(text)} characters; the limit is {MAX_TASK_CHARS}")
        self._words: list[str] = []
        self._gaps: list[list[str]] = [[]]
        for word in split(text):
            if word in ARTICLES or word in _PAUSES:
                self._gaps[-1].append(word)
            elif word != "please":
                self._words.append(word)
                self._gaps.append([])
        self.at = 0

    def peek(self, ahead: int = 0) -> str:
        """Empty at the end."""
        return self._words[self.at + ahead] if self.at + ahead < len(self._words) else ""

    def next(self) -> str:
        self.at += 1
        return self._words[self.at - 1]

    @property
    def after_pause(self) -> bool:
        return any(word in _PAUSES for word in self._gaps[self.at])

    @property
    def after_article(self) -> bool:
        return any(word in ARTICLES for word in self._gaps[self.at])

    def take(self, *phrases: str) -> str:
        """Pass and return the first of `phrases` that comes next; empty if none does."""
        for phrase in phrases:
            wanted = phrase.split()
            if self._words[self.at : self.at + len(wanted)] == wanted:
                self.at += len(wanted)
                return phrase
        return ""

    def take_name(self, name: str) -> bool:
        """Like `take`, for a name that may itself hold an article: "bin a" is not "bin"."""
        at, gap = self.at, self._gaps[self.at]
        for word in split(name):
            if word in ARTICLES or word in _PAUSES:
                if word not in gap:
                    return False
            elif self._words[at : at + 1] == [word]:
                at += 1
                gap = self._gaps[at]
            else:
                return False
        moved, self.at = at > self.at, at
        return moved

    def expected(self, what: str) -> NotUnderstood:
        rest = " ".join(self._words[self.at : self.at + _QUOTED_WORDS])
        found = f"at '{rest:.80}'" if rest else "at the end"
        return NotUnderstood(f"the task is not understood {found}: expected {what}")
