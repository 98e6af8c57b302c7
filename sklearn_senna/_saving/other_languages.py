"""Say once that a ready English model is being given another language."""

import re
from collections import Counter
from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING
from weakref import WeakKeyDictionary

from .._utils.messages import warn
from ..exceptions import InputWarning

if TYPE_CHECKING:
    from ..tagging import SennaTagger

# Only the start is looked at, so that later calls cost nothing.
_FEWEST_WORDS, _MOST_WORDS, _MOST_CHARACTERS = 200, 3000, 2000
_WORD = re.compile(r"[\u2e80-\u9fff]{1,2}|[^\W\d_]+")
_ENGLISH = re.compile("the|and|that|with|you|this|have|from|are|it|not|be|were|they|which|his")
# A word beyond ASCII, or one of the commonest words of a neighbouring language.
_FOREIGN = re.compile(
    r".*[^\0-\x7f].*|der|die|das|und|ist|nicht|mit|den|von|zu|ein|eine|de|la|le|les|des|et|un|une"
    r"|est|el|los|que|en|y|por|con|del|il|di|che|e|per|non|da|em|het|een|van|dat|och|att|som|og"
    r"|det|er|til|w|z|na|nie|je|se|ja"
)

# Word counts of the watched taggers. The key is a tagger's runtime (its prediction object), which
# a fit replaces, so a model that has been trained further is no longer watched.
_watched: WeakKeyDictionary[object, Counter[str]] = WeakKeyDictionary()


def watch_language(tagger: "SennaTagger", name: str) -> "SennaTagger":
    if name.startswith("en_"):
        _watched[tagger._runtime] = Counter()
    return tagger


def notice_language(runtime: object, texts: Callable[[], Iterable[str]]) -> None:
    """Warn if a watched tagger's texts seem foreign. Lists of names, logs and code do not."""
    if (counts := _watched.get(runtime)) is None:
        return
    for text in texts():
        words = _WORD.findall(text[:_MOST_CHARACTERS].lower())
        counts["all"] += len(words)
        counts["English"] += sum(map(bool, map(_ENGLISH.fullmatch, words)))
        counts["foreign"] += sum(map(bool, map(_FOREIGN.fullmatch, words)))
        if counts["all"] >= _MOST_WORDS:
            _watched.pop(runtime, None)
            break
    n_words = counts["all"]
    is_foreign = counts["foreign"] > 0.15 * n_words and counts["English"] < 0.02 * n_words
    if is_foreign and n_words >= _FEWEST_WORDS:
        _watched.pop(runtime, None)
        problem = "This ready model knows only English, and the text seems to be another language."
        warn(InputWarning(problem, "For entities, use the ready model 'multilingual_entities'."))
