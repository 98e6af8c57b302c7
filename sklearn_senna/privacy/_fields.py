"""One piece of text on its way through redaction."""

from numbers import Integral

from .._finding.terms import Terms
from ..tags import Entity
from ._names import Names
from ._stretches import Stretch, covers, listed_after
from ._view import View


class Field:
    """A plain text, or one value of a record, with what has been found in it.

    ``key`` names the value in plain words, such as ``"user first name"``. ``is_key`` says that the
    text is itself a dict's key or a table's heading. ``value`` is what the record held, if that was
    a number or a date.

    All searching is done in ``view``, the text with its escapes decoded, and fills three lists
    with offsets into it. :meth:`settle` turns those into ``entities``, with offsets into ``text``.
    """

    def __init__(self, text: str, key: str = "", is_key: bool = False, value: object = "") -> None:
        self.text = text
        self.key = key
        self.prefix = f"{key}: " if key else ""  # how the key is shown before the text
        self.is_key = is_key
        self.value = value
        self.view = View(text)
        self.matches: list[Stretch] = []  # what rules found, exact to the character
        self.guesses: list[Stretch] = []  # what the tagger found, widened to whole words
        self.names: list[Stretch] = []  # the finds to hide wherever else their words occur
        self.entities: list[Entity] = []

    def add_names_to(self, names: Names) -> None:
        """Add this field's names to those of its record or document."""
        found = ((self.view.text[start:end], label) for start, end, label, _ in self.names)
        for name, label in dict.fromkeys(found):
            names.add(name, label)

    def settle(self, names: Names, keep: Terms) -> None:
        """Fill ``entities`` with the finds and repeats of ``names``, less the ``keep`` words."""
        text, view = self.text, self.view
        guesses = [*self.guesses, *names.find(view.text, self.matches + self.guesses)]
        if not (guesses or self.matches):
            return
        if identifiers := [found for found in guesses + self.matches if found.label == "ID"]:
            guesses += listed_after(view.text, identifiers)
        kept = [Stretch(*entity[:3]) for entity in keep.find(view.text)]
        hidden = covers(view.text, self.matches, guesses, kept)
        if hidden and not isinstance(self.value, str):  # a number or a date goes whole
            hidden = [hidden[0]._replace(start=0, end=len(view.text))]
        self.matches, self.guesses, self.names = [], [], []  # so that no worker sends them back
        done = 0
        for start, end, label, probability in hidden:
            start, end = view.in_original(start, end)
            if (start := max(start, done)) < end:  # two may share an escape, such as &fjlig;
                self.entities.append(Entity(start, end, label, text[start:end], probability))
                done = end

    def original(self, entity: Entity) -> str | int | float:
        """Give what an entity hides: its text, or the number itself where the value is one."""
        if isinstance(self.value, Integral):
            return int(self.value)
        return float(self.value) if isinstance(self.value, float) else entity.text
