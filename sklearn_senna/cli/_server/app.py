"""The routes, and the shapes of what they take and give."""

import gc
import os
from argparse import Namespace
from collections.abc import Callable, Sequence
from itertools import chain
from pathlib import Path
from typing import Annotated, Any

from fastapi import FastAPI, HTTPException, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import HTMLResponse, JSONResponse
from pydantic import AfterValidator, BaseModel, ConfigDict, Field

from ... import Analyzer, LLMTagger, Redactor, __version__, list_pretrained
from .._models import has_rules, open_model, with_rules
from .._options import TOKEN_VARIABLE
from .guard import Guard

_MOST_TEXTS = 10_000
# A short text and a long one run different code. More words would count as evidence of a language.
_WARM_UP = ["Maria Lopez: jo@example.org", "020 7946 0958. " * 400]
_PAGE = Path(__file__).with_name("page.html")
_PAGE_POLICY = (
    "default-src 'none'; connect-src 'self'; script-src 'unsafe-inline'; style-src 'unsafe-inline'"
)


def _valid_unicode(text: str) -> str:
    """Refuse half of a surrogate pair, which JSON can spell but an answer cannot hold."""
    text.encode()
    return text


class Texts(BaseModel):
    model_config = ConfigDict(extra="forbid")  # a misspelt option must not pass for obeyed

    texts: Annotated[
        list[Annotated[str, AfterValidator(_valid_unicode)]], Field(max_length=_MOST_TEXTS)
    ]


class Entity(BaseModel):
    """Offsets count Unicode characters, and the end is not included."""

    start: int
    end: int
    label: str
    text: str
    probability: float


class Entities(BaseModel):
    entities: list[list[Entity]]


class Classes(BaseModel):
    """Each text's class or list of labels, and the probability that all of it is right."""

    labels: list[Any]
    probabilities: list[float]


class Problem(BaseModel):
    detail: str


async def _refuse_body(request: Request, error: Any) -> JSONResponse:
    """Say where a body is wrong. FastAPI's own answer would repeat all of it."""
    first = error.errors()[0]
    where = list(first["loc"][1:]) if first["type"] != "json_invalid" else []
    place = f"text {where[1]}" if len(where) > 1 else ascii(where[0]) if where else "the body"
    advice = 'Send {"texts": ["..."]} as application/json.'
    return JSONResponse({"detail": f"{place}: {first['msg']}. {advice}"}, 422)


def _answered(answer: Callable[[list[str]], Sequence[Any]], texts: list[str]) -> Sequence[Any]:
    try:
        return answer(texts)
    except ValueError as error:  # the library's refusals name the text
        raise HTTPException(422, str(error)) from None


def _model_name(arguments: Namespace) -> str | None:
    return arguments.model or (None if has_rules(arguments) else "en_entities")


def _models(arguments: Namespace) -> tuple[Analyzer, Redactor]:
    """Open and warm the models. Redaction has its own, and also hides what the user's one finds."""
    name = _model_name(arguments)
    model = open_model(name, arguments) if name else None
    analyzer = Analyzer(with_rules(model, arguments), threshold=arguments.threshold)
    kinds = [layer.kind for layer in analyzer.layers]
    own = model if kinds == ["spans"] and name not in list_pretrained() else None
    redactor = Redactor(rules=with_rules(own, arguments) if has_rules(arguments) else own)
    for text in _WARM_UP:
        if isinstance(model, LLMTagger):  # whose every request costs money
            Redactor().transform([text])
        else:
            analyzer.analyze([text], tokens=False)
            redactor.transform([text])
    return analyzer, redactor


def create_app(arguments: Namespace) -> FastAPI:
    """Make the application, with its models warm."""
    token = os.environ.get(TOKEN_VARIABLE)
    if token == "":
        raise ValueError(
            f"{TOKEN_VARIABLE} is empty. Give it a token, or unset it to ask for none."
        )
    analyzer, redactor = _models(arguments)
    kinds = {layer.kind for layer in analyzer.layers}
    gc.freeze()  # or each full collection would walk the models

    refusals: dict[Any, Any] = {status: {"model": Problem} for status in (400, 401, 413, 422)}
    # The usual pages of documentation load their scripts from elsewhere.
    app = FastAPI(
        title="senna", version=__version__, docs_url=None, redoc_url=None, responses=refusals
    )
    app.add_middleware(Guard, os.fsencode(token or ""), arguments.max_bytes)
    app.add_exception_handler(RequestValidationError, _refuse_body)

    def analyses(texts: list[str], wanted: set[str]) -> Sequence[Any]:
        if kinds.isdisjoint(wanted):
            raise HTTPException(400, f"this model gives only {', '.join(kinds)}; see /model.")
        return _answered(lambda texts: analyzer.analyze(texts, tokens=False), texts)

    @app.post("/extract", response_model=Entities)
    def extract(body: Texts) -> JSONResponse:
        """Find each text's entities."""
        found = (
            chain(*analysis.entities.values(), *analysis.roles)
            for analysis in analyses(body.texts, {"spans", "roles"})
        )
        return JSONResponse({"entities": [[e._asdict() for e in spans] for spans in found]})

    @app.post("/redact", response_model=Texts)
    def redact(body: Texts) -> JSONResponse:
        """Hide each text's personal details."""
        return JSONResponse({"texts": _answered(redactor.transform, body.texts)})

    @app.post("/classify")
    def classify(body: Texts) -> Classes:
        """Give each text's class, if the model is a classifier."""
        found = analyses(body.texts, {"classes"})
        return Classes(
            labels=[a.label for a in found], probabilities=[a.probability for a in found]
        )

    @app.get("/health")
    async def health() -> dict[str, str]:
        """Answer once the models are warm."""
        return {"status": "ok"}

    @app.get("/model")
    async def model() -> dict[str, Any]:
        """Say what the model gives: for each of its tasks, the kind and the labels."""
        name = Path(_model_name(arguments) or "rules").name
        layers = [layer._asdict() for layer in analyzer.layers]
        return {"name": name, "version": __version__, "layers": layers}

    @app.get("/", include_in_schema=False)
    def page() -> HTMLResponse:
        return HTMLResponse(_PAGE.read_bytes(), headers={"Content-Security-Policy": _PAGE_POLICY})

    return app
