"""The HTTP API and the page."""

import asyncio
from collections.abc import Awaitable, Callable
from importlib import metadata, resources
from pathlib import Path
from typing import Annotated, Any

from fastapi import APIRouter, FastAPI, Query, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import PlainTextResponse
from prometheus_client import CONTENT_TYPE_LATEST
from starlette.exceptions import HTTPException
from starlette.types import ASGIApp

from askgraph.api.contents import MAX_ENTITIES, Completion, Entity
from askgraph.api.graph import Graph
from askgraph.errors import AskGraphError, UnavailableError
from askgraph.question import MAX_CHARACTERS, Question
from askgraph.results.result import Result
from askgraph.serving import forms, tasks
from askgraph.serving.access import Access
from askgraph.serving.feedback import append_lesson
from askgraph.serving.gate import Gate, refusal
from askgraph.serving.metrics import Metrics
from askgraph.serving.pool import Pool

_PAGE_FILES = {
    "/": ("index.html", "text/html"),
    "/page.css": ("page.css", "text/css"),
    "/page.js": ("page.js", "text/javascript"),
    "/api.js": ("api.js", "text/javascript"),
    "/completion.js": ("completion.js", "text/javascript"),
    "/elements.js": ("elements.js", "text/javascript"),
    "/result.js": ("result.js", "text/javascript"),
    "/icon.svg": ("icon.svg", "image/svg+xml"),
}
_REFUSALS = {
    400: "The body is not text.",
    401: "The token is missing or wrong.",
    403: "The Host or the Origin is not allowed, or teaching is off.",
    413: f"The body is over {forms.MAX_BODY_BYTES:,} bytes.",
    422: "The request cannot be used as it is.",
    503: "The server is busy; try again.",
}
_Text = Annotated[str, Query(max_length=MAX_CHARACTERS)]
_Limit = Annotated[int, Query(ge=1, le=MAX_ENTITIES)]


def create_app(pool: Pool, access: Access, feedback: Path | None) -> ASGIApp:
    """Teaching is off without a `feedback` file."""
    app = FastAPI(
        title="askgraph",
        summary="Ask a knowledge graph a question in English.",
        version=metadata.version("askgraph"),
        # The bundled viewers load scripts from other hosts.
        docs_url=None,
        redoc_url=None,
        redirect_slashes=False,
        generate_unique_id_function=lambda route: route.name,
        max_body_size=forms.MAX_BODY_BYTES,
        responses={s: {"model": forms.Refusal, "description": d} for s, d in _REFUSALS.items()},
        exception_handlers=dict.fromkeys(
            (AskGraphError, HTTPException, RequestValidationError), _refuse
        ),
    )
    metrics = Metrics(pool)
    _add_asking(app.router, pool)
    _add_browsing(app.router, pool, is_teachable=feedback is not None)
    _add_teaching(app.router, pool, feedback)
    _add_monitoring(app.router, pool, metrics)
    for path, file in _PAGE_FILES.items():
        app.add_route(path, _page_file(*file), include_in_schema=False)
    if access.token:
        document = app.openapi()
        document["security"] = [{"token": []}]
        document["components"]["securitySchemes"] = {"token": {"type": "http", "scheme": "bearer"}}
    return Gate(app, access, metrics, set(app.openapi()["paths"]), {*_PAGE_FILES, "/health"})


def _add_asking(api: APIRouter, pool: Pool) -> None:
    @api.post("/ask", response_model=Result)
    async def ask(asking: forms.Asking) -> Response:
        """Answer a question, or check its candidates. Having no answer is not an error."""
        return _json(await pool.run(tasks.answer, asking.as_question()))

    @api.post("/ask/batch", response_model=forms.Results)
    async def ask_batch(batch: forms.Batch) -> Response:
        """Answer several questions, on every core."""
        chunks = await pool.run_chunks(tasks.answer_several, batch.as_questions())
        return _json(b'{"results":[%b]}' % b",".join(chunks))

    @api.post("/explain", response_model=forms.Explanation)
    async def explain(asking: forms.Asking) -> Response:
        """Answer a question, and draw the evidence."""
        return _json(await pool.run(tasks.explain, asking.as_question()))


def _add_browsing(api: APIRouter, pool: Pool, is_teachable: bool) -> None:
    @api.get("/entities")
    async def entities(name: _Text, limit: _Limit = 10) -> list[Entity]:
        """Entities with a name, or a word in one, that starts with `name`; best connected first."""
        return await pool.run(Graph.find_entities, name, limit)

    @api.get("/complete")
    async def complete(text: _Text, limit: _Limit = 6) -> Completion:
        """Entities whose names could finish an unfinished question."""
        return await pool.run(Graph.complete, text, limit)

    @api.get("/examples")
    async def examples(limit: _Limit = 4) -> list[str]:
        """Questions that this graph can answer."""
        return await pool.run(Graph.examples, limit)

    @api.get("/graph")
    async def graph() -> dict[str, Any]:
        """The counts, sources, types and relations, and whether the server is `teachable`."""
        return await pool.run(Graph.info) | {"teachable": is_teachable}


def _add_teaching(api: APIRouter, pool: Pool, path: Path | None) -> None:
    unsaved = {"model": forms.Refusal, "description": "The feedback file cannot be written."}

    @api.post("/feedback", responses={507: unsaved})
    async def feedback(lesson: forms.Lesson) -> forms.Saved:
        """Append a question and its right answers to the file for `askgraph train`."""
        if path is None:
            raise HTTPException(403, "teaching is off on this server")
        question = Question(lesson.question, answers=lesson.answers, topics=lesson.topics)
        fields = {"answers": await pool.run(tasks.check_lesson, question), "topics": lesson.topics}
        try:
            await asyncio.to_thread(append_lesson, path, question.text, fields)
        except OSError as error:
            raise HTTPException(507, f"cannot write {path.name}: {error.strerror}") from None
        return forms.Saved(path.name)


def _add_monitoring(api: APIRouter, pool: Pool, recorded: Metrics) -> None:
    @api.get("/health")
    async def health() -> forms.Health:
        """It needs no token, and does not wait behind questions."""
        if not pool.workers:
            raise UnavailableError("no worker is running")
        return forms.Health("stale" if pool.fault else "ok", pool.workers)

    @api.get("/metrics", response_class=PlainTextResponse)
    async def metrics() -> Response:
        """Counts and timings in Prometheus's text format."""
        return Response(recorded.as_text(), media_type=CONTENT_TYPE_LATEST)


def _page_file(name: str, media_type: str) -> Callable[[Request], Awaitable[Response]]:
    content = (resources.files(__package__) / "page" / name).read_bytes()

    async def send_file(_: Request) -> Response:
        return Response(content, media_type=media_type)

    return send_file


def _json(content: bytes) -> Response:
    return Response(content, media_type="application/json")


async def _refuse(_: Request, error: Exception) -> Response:
    if isinstance(error, HTTPException):
        return refusal(error.status_code, error.detail, error.headers)
    if isinstance(error, UnavailableError):
        return refusal(503, str(error), {"retry-after": "1"})
    if not isinstance(error, RequestValidationError):
        return refusal(422, str(error))
    first = error.errors()[0]
    if first["type"] == "json_invalid" or isinstance(error.body, bytes):
        return refusal(422, "send a JSON object, with Content-Type: application/json")
    where = ".".join(map(str, first["loc"][1:])) or first["loc"][0]
    return refusal(422, f"{where[:100]}: {first['msg']}")
