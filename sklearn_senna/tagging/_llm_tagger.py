"""The LLMTagger estimator."""

import os
from collections.abc import Collection, Iterable, Mapping
from dataclasses import KW_ONLY, dataclass
from typing import Any, ClassVar, Self
from urllib.parse import urlsplit

from .._encoding.documents import check_documents, check_texts
from .._finding import Batch, Spans
from .._finding.alignment import Mention, align
from .._finding.function import FunctionFinder
from .._finding.labelled import labelled_texts
from .._finding.labelling import current_labelling
from .._utils.messages import brief
from .._utils.packed_strings import pack_strings, unpack_strings
from .._utils.parameters import STRING, WORDS, Rule, check_params, instance_of, one_of, whole
from .._utils.types import Document, FilePath, State
from ..exceptions import Argument, InputError
from ..tags import Entity
from ..text._tokenizer import TOKENIZER, GivenTokenizer, as_tokenizer
from ._llm.client import Client, Service, Unanswered
from ._llm.prompt import Message, Prompt, passages, read_answer, written_answer
from ._text_tagger import TextTagger

_BYTES_A_TOKEN = 4  # roughly, in UTF-8
_THIS_MACHINE = ("localhost", "127.0.0.1", "::1")
# A loaded tagger must not send texts and the key to a remote address that only its file names.
# These addresses are trusted: they are those of taggers that this process has copied or saved.
_given_addresses: set[str | None] = set()


@dataclass(eq=False, repr=False)
class LLMTagger(TextTagger):
    """A language model as a tagger of any types that you can name. It needs no :meth:`fit`.

    It speaks the OpenAI chat protocol, as hosted services, llama.cpp, vLLM and Ollama do, and
    needs the ``llm`` extra. Texts go to ``base_url`` a passage at a time, with the key in
    ``OPENAI_API_KEY`` if there is one. The key is never saved. See :doc:`/guide/own_types`.

    A text whose answer is cut short or malformed twice is never taken for one with no entities:
    :func:`distill` leaves it out, and any other use raises an error that names it.

    Parameters
    ----------
    types : list of str, or dict
        The labels to find, or a description of each by its label.
    model : str
        The model's name on the server.
    base_url : str, optional
        The server's address, such as ``"http://localhost:8080/v1"``; by default the variable
        ``OPENAI_BASE_URL``. With neither, nothing is sent.
    concurrency : int, default=8
        How many requests are under way at once.
    max_requests : int, optional
        The most that this object may send. Then a ``PermissionError`` stops the work, and the
        answers so far are kept. Tries after a busy or failing server are not counted.
    n_examples : int, default=5
        How many of :meth:`fit`'s examples are shown with a passage.
    cache : str or path-like, optional
        A folder that keeps every answer; by default :func:`distill`'s, or else memory.
    tokenizer : Tokenizer or str, optional
        What :func:`distill` and the command split raw text with.

    Examples
    --------
    >>> types = {"DRUG": "a medicine's name", "DOSE": "an amount of one"}
    >>> teacher = LLMTagger(types, "some-model", base_url="http://localhost:8080/v1")
    >>> teacher.plan(["Take 20 mg of omeprazole."])["requests"]
    1
    """

    types: Collection[str] | Mapping[str, str]
    model: str
    _: KW_ONLY
    base_url: str | None = None
    concurrency: int = 8
    max_requests: int | None = None
    n_examples: int = 5
    cache: FilePath | None = None
    tokenizer: GivenTokenizer = None

    _rules: ClassVar[dict[str, Rule]] = {
        "types": instance_of(Mapping, description="a dict of descriptions") | WORDS,
        "model": STRING,
        "base_url": one_of(None) | STRING,
        "concurrency": whole(1),
        "max_requests": one_of(None) | whole(0),
        "n_examples": whole(0),
        "cache": one_of(None) | instance_of(str, os.PathLike, description="a folder"),
        "tokenizer": TOKENIZER,
    }
    # Each example's passage (a part of a text, short enough for one request), then its JSON answer.
    packed_examples_ = pack_strings([])
    _loaded_address = None  # base_url as it was when the tagger was loaded or copied

    def fit(self, X: Iterable[Document] | None = None, y: Iterable[Any] | None = None) -> Self:
        """Keep labelled examples, to show the nearest with each passage. Nothing is sent.

        Parameters
        ----------
        X : sequence of str, or of sentences, optional
            Raw texts, or lists of tokens. A saved tagger holds them.
        y : sequence, optional
            For a text, its ``(start, end, label)`` in characters; for a sentence, its tags or its
            spans in tokens. Spans of other types than ``types`` are left out.

        Returns
        -------
        self
        """
        types = self._types()
        examples: list[str] = []
        pairs = [] if X is None or y is None else labelled_texts(check_documents(X), y)
        for text, spans in pairs:
            for start, end in passages(text):
                inside = [s for s in spans if start <= s.start < end and s.label in types]
                mentions = (Mention(text[s.start : min(s.end, end)], s.label) for s in inside)
                examples += text[start:end], written_answer(mentions)
        labels = {span.label for _, spans in pairs for span in spans}
        if labels and labels.isdisjoint(types):
            raise ValueError(
                f"y has the labels {sorted(labels)}, and none of types, {list(types)}. Name them "
                "alike."
            )
        self.packed_examples_ = pack_strings(examples)
        return self

    @property
    def usage_(self) -> dict[str, int]:
        """What this object has spent and dropped so far.

        The keys are ``requests``, ``prompt_tokens`` and ``completion_tokens``; ``not_in_text`` and
        ``unknown_type``, for entities that were dropped; and ``unanswered``, for texts.
        """
        spent = "requests", "prompt_tokens", "completion_tokens"
        dropped = "not_in_text", "unknown_type", "unanswered"
        return {name: self._client().usage[name] for name in (*spent, *dropped)}

    def plan(self, texts: Iterable[str]) -> State:
        """Tell what labelling some texts would take, and send nothing.

        Parameters
        ----------
        texts : iterable of str
            The texts.

        Returns
        -------
        dict
            ``requests`` is the number of different passages that are not cached, ``prompt_tokens``
            a rough count of their tokens, and ``messages`` the first passage's prompt.
        """
        prompt, sizes = self._prompt(), {}
        first: list[Message] = []
        service = self._service(prompt, address="")
        for text in check_texts(texts, "texts"):
            for start, end in passages(text):
                messages = prompt.messages(text[start:end])
                first = first or messages
                sizes[service.key_of(messages)] = sum(len(m["content"].encode()) for m in messages)
        for key in self._client().cache.find(service.cache, sizes):
            del sizes[key]
        n_tokens = sum(sizes.values()) // _BYTES_A_TOKEN
        return {"requests": len(sizes), "prompt_tokens": n_tokens, "messages": first}

    def _finder(self) -> FunctionFinder:
        prompt = self._prompt()
        failures: dict[str, Unanswered] = {}  # so that one call does not ask for them again

        def search(batch: Batch) -> Spans:
            return batch.search(lambda texts: self._entities(texts, batch.first, prompt, failures))

        finder = FunctionFinder(search, as_tokenizer(self.tokenizer), labels=set(self.types))
        finder.has_budget = True  # a copy in another process would not count its requests here
        return finder

    def _entities(
        self, texts: list[str], first: int, prompt: Prompt, failures: dict[str, Unanswered]
    ) -> list[list[Entity]]:
        """Ask about all the passages of some texts, and place the answers in the texts."""
        client = self._client()
        cut = [[(start, text[start:end]) for start, end in passages(text)] for text in texts]
        asked = [passage for parts in cut for _, passage in parts if passage not in failures]
        prompts = list(map(prompt.messages, asked))
        answers = dict(zip(asked, client.answers(self._service(prompt), prompts), strict=True))
        failed = {p: answer for p, answer in answers.items() if isinstance(answer, Unanswered)}
        client.count(unanswered=sum(any(p in failed for _, p in parts) for parts in cut))
        failures |= failed
        by_text: list[list[Entity]] = [[] for _ in texts]
        for place, parts in enumerate(cut):
            for start, passage in parts:
                if passage not in failures:
                    by_text[place] += self._placed(str(answers[passage]), passage, start)
                elif job := current_labelling.get():  # inside distill, which leaves the text out
                    job.unanswered.append(place)
                else:
                    raise ValueError(
                        f"text {first + place}, {brief(texts[place])}, has no labels: "
                        f"{failures[passage].reason}. Ask again, or try another model."
                    )
        return by_text

    def _placed(self, answer: str, passage: str, shift: int) -> list[Entity]:
        """Give an answer's entities, in the text in which its passage starts at ``shift``."""
        labels = {label.casefold(): label for label in self._types()}
        given = read_answer(answer) or []
        named = (
            Mention(text, labels.get(label.strip().casefold(), "")) for text, label, _ in given
        )
        mentions = [mention for mention in named if mention.label]
        entities, missing = align(passage, mentions)
        self._client().count(unknown_type=len(given) - len(mentions), not_in_text=len(missing))
        return [e._replace(start=shift + e.start, end=shift + e.end) for e in entities]

    def _types(self) -> dict[str, str]:
        """Check the parameters, and give each label's description."""
        check_params(self, self._rules)
        if isinstance(self.types, Mapping):
            types = {label: meaning or "" for label, meaning in self.types.items()}
        else:
            types = dict.fromkeys(sorted(self.types), "")
        names = {label.casefold() for label in types if isinstance(label, str) and label.strip()}
        if not types or len(names) < len(types):
            raise ValueError(
                f"types is {brief(self.types)}; give at least one name, such as ['DRUG'], and no "
                "two that differ only in case."
            )
        return types

    def _prompt(self) -> Prompt:
        strings = unpack_strings(self.packed_examples_)
        examples = list(zip(strings[::2], strings[1::2], strict=True))
        return Prompt(self._types(), examples, self.n_examples)

    def _service(self, prompt: Prompt, address: str | None = None) -> Service:
        job = current_labelling.get()
        cache = job.cache if self.cache is None and job else self.cache
        address = self._address() if address is None else address
        terms = self.concurrency, self.max_requests, cache
        return Service(address, self.model, prompt.schema, *terms)

    def _address(self) -> str:
        address = self.base_url or os.environ.get("OPENAI_BASE_URL", "")
        parts = urlsplit(address)
        if parts.scheme not in ("http", "https") or not parts.hostname or "@" in parts.netloc:
            raise InputError(
                "the language model needs an address with no password in it, and has no default.",
                *("Give ", Argument("base_url", "http://localhost:8080/v1"), " or the like, "),
                "or set OPENAI_BASE_URL. A key goes in OPENAI_API_KEY.",
            )
        is_given = address in (*_given_addresses, os.environ.get("OPENAI_BASE_URL"))
        if address == self._loaded_address and not is_given and parts.hostname not in _THIS_MACHINE:
            raise InputError(
                f"this tagger was saved with the address {address}, which you have not given.",
                "To send your texts and key there, set OPENAI_BASE_URL to it.",
            )
        return address

    def __getstate__(self) -> State:
        if self.base_url != self._loaded_address:
            _given_addresses.add(self.base_url)
        return super().__getstate__()

    def __setstate__(self, state: State) -> None:
        super().__setstate__(state)
        self._loaded_address = self.base_url

    def _client(self) -> Client:
        return self.__dict__.setdefault("_runtime", Client())

    def _build_runtime(self) -> Client:  # type: ignore[override]
        return Client()

    def _identity(self) -> tuple[object, ...]:
        """Give all that decides its answers."""
        return self._types(), self.model, self.n_examples, self.packed_examples_
