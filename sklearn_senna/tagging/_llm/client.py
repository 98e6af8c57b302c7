"""Send prompts by the OpenAI chat protocol, within a budget, and never pay twice for one."""

import hashlib
import json
import os
import re
import threading
from collections import Counter, deque
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any, NamedTuple

from ..._utils.extras import import_extra
from ..._utils.types import FilePath, Json, State
from .cache import AnswerCache
from .prompt import Message, read_answer

# The official client waits between these tries, for as long as Retry-After says.
_N_RETRIES = 5
_MOST_FIRST_FAILURES = 8
_ABOUT_MODEL = re.compile("model", re.IGNORECASE)
_ABOUT_OPTIONS = re.compile("format|schema|json|temperature|token|context|content", re.IGNORECASE)


class Service(NamedTuple):
    """A server and its model, the answer's JSON schema, request limits and the cache folder."""

    address: str
    model: str
    schema: Json
    concurrency: int
    max_requests: int | None
    cache: FilePath | None

    def key_of(self, messages: list[Message]) -> str:
        """Name a prompt's answer in a cache. The address is no part of it: a server may move."""
        return hashlib.sha256(json.dumps([self.model, messages]).encode()).hexdigest()


class Unanswered(NamedTuple):
    """Stands for an answer that could not be had."""

    reason: str


class Client:
    """Sends one tagger's prompts, keeps the answers, and counts what they cost in ``usage``."""

    def __init__(self) -> None:
        self.usage: Counter[str] = Counter()
        self.cache = AnswerCache()
        self._has_answered = False  # whether any answer was usable, new or from the cache
        self._n_failures = 0
        self._lock = threading.Lock()
        # For each address and model that has answered, the index in ``_options`` that it accepts.
        self._modes: dict[tuple[str, str], int] = {}

    def count(self, **amounts: int) -> None:
        with self._lock:
            self.usage.update(amounts)

    def answers(self, service: Service, prompts: Sequence[list[Message]]) -> list[str | Unanswered]:
        """Give each prompt's answer, asking only for those that are not known."""
        keys = list(map(service.key_of, prompts))
        by_key = dict(zip(keys, prompts, strict=True))
        answers: dict[str, str | Unanswered] = dict(self.cache.find(service.cache, by_key))
        self._has_answered |= bool(answers)
        waiting = deque(key for key in by_key if key not in answers)
        if waiting:
            with (
                _connection(service) as connection,
                ThreadPoolExecutor(service.concurrency) as pool,
            ):

                def ask(key: str) -> None:
                    answers[key] = self._ask(connection, service, key, by_key[key])

                # One at a time until it works, so that a wrong key or model costs little.
                while waiting and not (self._has_answered and service[:2] in self._modes):
                    ask(key := waiting.popleft())
                    self._give_up_if_useless(service, answers[key])
                # An error cancels the requests that have not begun; the others' answers are kept.
                list(pool.map(ask, waiting))
        return [answers[key] for key in keys]

    def _give_up_if_useless(self, service: Service, answer: str | Unanswered) -> None:
        """Stop where a model has never answered, and has now failed on several passages."""
        if isinstance(answer, Unanswered) and not self._has_answered:
            self._n_failures += 1
            if self._n_failures >= _MOST_FIRST_FAILURES:
                raise _no_answer(service, f"{self._n_failures} passages failed; {answer.reason}")

    def _ask(
        self, connection: Any, service: Service, key: str, messages: list[Message]
    ) -> str | Unanswered:
        """Ask for one answer, and once more if it is cut short or malformed."""
        for is_second_try in False, True:
            completion = self._request(connection, service, messages, is_second_try)
            if isinstance(completion, Unanswered):
                return completion
            if spent := getattr(completion, "usage", None):
                self.count(
                    prompt_tokens=spent.prompt_tokens or 0,
                    completion_tokens=spent.completion_tokens or 0,
                )
            choice = next(iter(getattr(completion, "choices", None) or ()), None)
            answer = getattr(getattr(choice, "message", None), "content", None) or ""
            is_cut = getattr(choice, "finish_reason", None) in ("length", "content_filter")
            if not is_cut and read_answer(answer) is not None:
                self.cache.keep(service.cache, {key: answer})
                self._has_answered = True
                return answer
        return Unanswered(f"its answer was {'cut short' if is_cut else 'malformed'} twice")

    def _request(
        self, connection: Any, service: Service, messages: list[Message], is_second_try: bool
    ) -> Any:
        """Give the server's completion. Until it has given one, drop the options it refuses."""
        openai = import_extra("openai", "llm")
        options = _options(service.schema, len(messages[-1]["content"]), is_second_try)
        settled = self._modes.get(service[:2])
        for mode in range(len(options)) if settled is None else [settled]:
            self._spend_request(service.max_requests)
            try:
                completion = connection.chat.completions.create(
                    model=service.model, messages=messages, **options[mode]
                )
            except (openai.BadRequestError, openai.UnprocessableEntityError) as error:
                words = _words_of(error)
                if (
                    settled is None
                    and _ABOUT_MODEL.search(words)
                    and not _ABOUT_OPTIONS.search(words)
                ):
                    break
            except openai.OpenAIError as error:
                words = _words_of(error)
                break
            except json.JSONDecodeError:
                return None
            else:
                self._modes[service[:2]] = mode
                return completion
        else:  # whatever the options, so it is this text that it refuses
            return Unanswered(f"the server refused it: {words}")
        raise _no_answer(service, words)

    def _spend_request(self, max_requests: int | None) -> None:
        with self._lock:
            if max_requests is not None and self.usage["requests"] >= max_requests:
                raise PermissionError(
                    f"all of max_requests={max_requests} are spent. The answers so far are kept: "
                    "raise it, or run again with the same cache."
                )
            self.usage["requests"] += 1


def _no_answer(service: Service, reason: str) -> ConnectionError:
    return ConnectionError(
        f"{service.address} gave no answer for the model {service.model!r}: {reason}. Check the "
        "address, the model's name, and the key in OPENAI_API_KEY."
    )


def _options(schema: Json, n_characters: int, is_second_try: bool) -> list[State]:
    """Give the sets of request options to try in turn, from the strictest to none at all."""
    # A small model may never stop. A second try gets more room, and some chance to differ.
    limits = {
        "max_tokens": (256 + n_characters) * (3 if is_second_try else 1),
        "temperature": 0.4 if is_second_try else 0,
    }
    described = {"name": "entities", "strict": True, "schema": schema}
    in_schema = {"response_format": {"type": "json_schema", "json_schema": described}}
    return [in_schema | limits, in_schema, limits, {}]


def _connection(service: Service) -> Any:
    openai = import_extra("openai", "llm")
    return openai.OpenAI(
        base_url=service.address,
        api_key=os.environ.get("OPENAI_API_KEY") or "none",  # a local server needs none
        max_retries=_N_RETRIES,
        # A redirect would take the text to an address that the user did not give.
        http_client=openai.DefaultHttpxClient(follow_redirects=False),
    )


def _words_of(error: Exception) -> str:
    """Give a server's own message, without the key, which some repeat."""
    key = os.environ.get("OPENAI_API_KEY")
    words = str(error).replace(key, "[key]") if key else str(error)
    return words[:500].rstrip(".")
