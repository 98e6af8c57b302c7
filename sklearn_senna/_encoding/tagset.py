"""The caller's tags, and the tags that a network scores."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import cache, cached_property
from itertools import chain
from typing import NamedTuple, Self

import numpy as np

from .._utils.messages import warn
from .._utils.types import PartialTag, State, Tag, Tags
from ..exceptions import InputWarning
from ..tags import _PREFIXES as PREFIXES
from ..tags import Span, convert_tags, detect_scheme, spans_to_tags
from ..tags._spelling import IO, Spelling, join_tag, standard_tags, tag_counts
from .partial import (
    Choices,
    choices_among,
    is_open,
    is_partial,
    members,
    mended_iob2,
    named_tags,
)
from .sentences import Numbers
from .tag_checks import first_stray, warn_of_doubtful_plain_tags, warn_of_twin_labels

# Time and memory grow with the square of the number of tags.
MOST_TAGS = 5000


class LegalTransitions(NamedTuple):
    """Which tag (row) another (column) may follow, and which may start and end a sentence."""

    between: np.ndarray  # (n_tags, n_tags)
    starts: np.ndarray
    ends: np.ndarray


@dataclass
class TagSet:
    """The tags that a network scores, and how they map to and from the caller's.

    With a span ``scheme``, ``tags`` are B, I, E and S for each label in turn, and then O. With
    none, they are the caller's "plain" tags, such as parts of speech. The caller's tags, in their
    own scheme and spelling (``PER-B`` for ``B-PER``, say), are called classes.
    """

    scheme: str | None
    tags: list[Tag]
    spelling: Spelling = field(default_factory=Spelling)  # of the caller's span tags

    @classmethod
    def restore(cls, scheme: str | None, tags: list[Tag], classes: np.ndarray) -> Self:
        if scheme is None:
            return cls(None, tags)
        return cls(scheme, tags, Spelling.of(Counter(classes.tolist()), scheme))

    @classmethod
    def learn(cls, y: Sequence[Tags], tag_scheme: str, numbers: Numbers | None = None) -> Self:
        """Give the tag set of ``y``. ``tag_scheme`` is a scheme, "plain", or "auto" to detect."""
        scheme = None if tag_scheme == "plain" else tag_scheme
        if scheme == "auto" and (scheme := detect_scheme(y)) is None:
            warn_of_doubtful_plain_tags(y, numbers)
        tagset = cls._of(y, scheme, numbers, may_have_strays=tag_scheme == "auto")
        warn_of_twin_labels(tagset.standard(y), scheme is not None, numbers)
        return tagset

    @classmethod
    def _of(
        cls, y: Sequence[Tags], scheme: str | None, numbers: Numbers | None, may_have_strays: bool
    ) -> Self:
        """List the tags of ``y`` in a known scheme. A tag outside it is an error, or a warning."""
        if not (counts := tag_counts(y)):
            raise ValueError("every tag of y is None; label at least one token.")
        spelling = Spelling() if scheme is None else Spelling.of(counts, scheme)
        y = standard_tags(y, scheme)
        distinct = {tag.item() if isinstance(tag, np.generic) else tag for tag in named_tags(y)}
        if scheme is None:
            tags = sorted(distinct, key=lambda tag: (isinstance(tag, str), tag))
        else:
            if stray := first_stray(y, scheme, numbers):
                if not may_have_strays:
                    raise stray
                advice = "It is read as part of its span, and the scheme is kept."
                warn(InputWarning(stray.problem, advice, where=stray.where))
            labels = sorted({str(tag)[2:] for tag in distinct - {"O"}})
            tags = [join_tag(prefix, label) for label in labels for prefix in "BIES"]
            if "O" not in distinct and any(labels) and is_partial(y):
                problem = "No token is tagged 'O', so nothing teaches where spans are absent."
                warn(InputWarning(problem, "Label some sentences in full."))
                distinct.add("O")
            if "O" in distinct:
                tags.append("O")
        if len(tags) > MOST_TAGS:
            raise ValueError(
                f"y needs {len(tags):,} different tags, and the limit is {MOST_TAGS:,}. "
                "Are X and y swapped?"
            )
        tagset = cls(scheme, tags, spelling)
        tagset._refuse_partial_iob1(y)
        return tagset

    def grown(self, y: Sequence[Tags], tag_scheme: str, numbers: Numbers | None = None) -> Self:
        """Give a tag set of the same scheme that also holds the tags of ``y``."""
        both = [*y, *([tag] for tag in self.classes.tolist())]
        if self.scheme is None and self.tags in (["O"], ["o"], ["0"]):  # no scheme is known yet
            return self.learn(both, tag_scheme, numbers)
        may_have_strays = tag_scheme == "auto" and detect_scheme(y) == self.scheme
        return replace(
            self._of(both, self.scheme, numbers, may_have_strays), spelling=self.spelling
        )

    def attributes(self) -> State:
        """Give an estimator's fitted attributes."""
        return {
            "classes_": self.classes.copy(),
            "tag_scheme_": self.scheme,
            "transition_tags_": self.tags,
        }

    def standard(self, y: Sequence[Tags]) -> Sequence[Tags]:
        """Give the caller's tags in the spelling of ``tags``."""
        return standard_tags(y, self.scheme)

    def written(self, spans: Iterable[Span], length: int) -> list[str]:
        """Give spans as the caller's tags."""
        assert self.scheme is not None
        tags = spans_to_tags(spans, length, self.scheme)
        if self.spelling == Spelling() and self.scheme != IO:
            return tags
        return [self.spelling.write(str(tag)) for tag in self.standard([tags])[0]]

    def check(self, y: Sequence[Tags]) -> None:
        """Refuse tags that ``choices`` cannot read."""
        self._refuse_partial_iob1(y)
        if self.scheme and (stray := first_stray(self.standard(y), self.scheme, None)):
            raise stray

    def _refuse_partial_iob1(self, y: Sequence[Tags]) -> None:
        if self.scheme == "IOB1" and is_partial(y):
            raise ValueError(
                "An IOB1 tag depends on its neighbour, so IOB1 tags cannot be partly labelled. "
                "Rewrite them with tags.convert_tags(y, 'IOB2') before hiding any."
            )

    def choices(self, y: Sequence[Tags]) -> Choices:
        """Give the network's tags that agree with each token's label, which may be partial."""
        if self.scheme is None:
            return choices_among(y, self.tags)

        @cache
        def widened(tag: PartialTag) -> PartialTag:
            if tag is None:
                return None
            pairs = zip(self.tags, self._context_free_tags, strict=True)
            agreeing = frozenset(iobes for iobes, written in pairs if written in members(tag))
            return agreeing or tag  # a stray E-PER among IOB2 tags is already in IOBES

        def in_iobes(tags: Tags) -> Tags:
            if not any(map(is_open, tags)):
                return convert_tags(tags, "IOBES")
            return list(map(widened, mended_iob2(tags) if self.scheme == "IOB2" else tags))

        return choices_among(list(map(in_iobes, self.standard(y))), self.tags)

    def encode(self, y: Sequence[Tags]) -> np.ndarray:
        """Give each token's index in ``tags``, with all sentences end to end."""
        ids: dict[PartialTag, int] = {tag: index for index, tag in enumerate(self.tags)}
        if self.scheme is not None:
            y = convert_tags(y, "IOBES", source=self.scheme)
        return np.fromiter(map(ids.__getitem__, chain.from_iterable(y)), np.int32)

    def legal_transitions(self) -> LegalTransitions:
        """Give the transitions that keep spans well formed. Plain tags allow all."""
        if self.scheme is None:
            everything = np.ones(len(self.tags), bool)
            return LegalTransitions(np.outer(everything, everything), everything, everything)
        starts, ends = self._has_prefix("OBS"), self._has_prefix("OES")
        within_span = np.outer(~ends, ~starts) & self._same_label
        between_spans = np.outer(ends, starts)
        if self.scheme == IO:  # where two neighbours of one type would read as one
            between_spans &= ~self._same_label | self._has_prefix("O")
        return LegalTransitions(between_spans | within_span, starts, ends)

    @cached_property
    def span_parts(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Give which tags open a span, which close one, and their labels."""
        labels = np.array([tag[2:] for tag in self._span_tags], object)
        return self._has_prefix("BS"), self._has_prefix("ES"), labels

    @cached_property
    def classes(self) -> np.ndarray:
        """The caller's tags, in the order of ``classes_``."""
        if all(type(tag) is int and abs(tag) < 2**63 for tag in self.tags):
            return np.array(self.tags)
        classes = self.tags if self.scheme is None else sorted(set(self._class_names))
        return np.array(classes, dtype=object)

    @cached_property
    def class_of_tag(self) -> np.ndarray:
        """Each tag's index in ``classes``. IOB1 counts as IOB2, whose tags have the same names."""
        class_ids = {tag: index for index, tag in enumerate(self.classes.tolist())}
        return np.array([class_ids[tag] for tag in self._class_names], np.int32)

    def class_after(self) -> np.ndarray:
        """Give (n_tags + 1, n_tags) indices in ``classes``, by previous tag and current tag.

        The last row is for a sentence's first token. The rows differ only in IOB1.
        """
        classes = np.tile(self.class_of_tag, (len(self.tags) + 1, 1))
        if self.scheme == "IOB1":
            class_ids = {tag: index for index, tag in enumerate(self.classes.tolist())}
            standard = ("O" if tag == "O" else "I" + tag[1:] for tag in self._span_tags)
            inside = [class_ids[self.spelling.write(tag)] for tag in standard]
            classes[:-1] = np.where(self._same_label, classes[:-1], inside)
            classes[-1] = inside
        return classes

    @property
    def _span_tags(self) -> list[str]:
        return list(map(str, self.tags))

    def _has_prefix(self, prefixes: str) -> np.ndarray:
        return np.array([tag[0] in prefixes for tag in self._span_tags])

    @cached_property
    def _same_label(self) -> np.ndarray:
        """(n_tags, n_tags), true where two tags have one label."""
        # A label's four tags are neighbours, and O comes last.
        labels = np.arange(len(self.tags)) // 4
        return labels[:, None] == labels

    @cached_property
    def _class_names(self) -> list[Tag]:
        """Each tag as the caller's scheme and spelling write it."""
        if self.scheme is None:
            return self.tags
        return [self.spelling.write(str(tag)) for tag in self._context_free_tags]

    @cached_property
    def _context_free_tags(self) -> list[Tag]:
        """Each tag in the caller's scheme; for IOB1, which depends on the tag before, in IOB2."""
        if self.scheme is None:
            return self.tags
        written = PREFIXES["IOB2" if self.scheme == "IOB1" else self.scheme]
        prefixes = dict(zip("BIESO", written + "O", strict=True))
        return [prefixes[tag[0]] + tag[1:] for tag in self._span_tags]
