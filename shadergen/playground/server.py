"""Serve the playground over HTTP, to this machine alone."""

import asyncio
import json
import socket
from collections.abc import Awaitable, Callable
from contextlib import suppress
from dataclasses import asdict
from functools import partial

import uvicorn
from starlette.applications import Starlette
from starlette.concurrency import run_in_threadpool
from starlette.middleware import Middleware
from starlette.middleware.trustedhost import TrustedHostMiddleware
from starlette.requests import Request as HttpRequest
from starlette.responses import HTMLResponse, JSONResponse, Response
from starlette.routing import Route

from shadergen.compile.shader import Shader
from shadergen.compile.targets import TARGET_NAMES, find_target
from shadergen.drops.web import INPUTS_MODULE, inputs_module
from shadergen.jobs.costs import costs_of, shader_to_measure
from shadergen.jobs.request import Request
from shadergen.playground import keeping, measuring
from shadergen.playground.sources import Choices, Opened, Sources
from shadergen.playground.studio import Answer, Studio
from shadergen.playground.textures import thumbnail
from shadergen.playground.turns import CancelledError, Turns
from shadergen.support import limits, reads, templates
from shadergen.support.errors import ShadergenError, UsageError
from shadergen.support.formats import VIEWS
from shadergen.support.paths import TARGETS, TEMPLATES
from shadergen.support.watching import POLL_SECONDS

_LOOPBACK, _USUAL_PORT = "127.0.0.1", 8347
_SCRIPTS = {
    **{f"/playground/{path.name}": path for path in TEMPLATES.glob("pages/playground/*.js")},
    **{f"/{path.name}": path for path in TARGETS.glob("drops/web/*.js")},
}
# Few requests may wait at once, since all of a browser's tabs share six connections to a server.
_MOST_WAITING = 2
_POLICY = "default-src 'self'; style-src 'unsafe-inline'; img-src 'self' data:"
_HEADERS = {
    "Content-Security-Policy": f"{_POLICY}; connect-src 'self' blob:; frame-ancestors 'none'",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-store",
}
_BYTES = "application/octet-stream"
_Handler = Callable[[HttpRequest], Awaitable[Response]]


def serve(request: Request, port: int | None, on_ready: Callable[[str], object]) -> None:
    sources = Sources(request)
    with _listen(port) as listener:
        application = _application(sources, lambda: server.should_exit)
        config = uvicorn.Config(application, log_level="error", lifespan="off", proxy_headers=False)
        server: uvicorn.Server = uvicorn.Server(config)
        on_ready(f"http://{_LOOPBACK}:{listener.getsockname()[1]}/")
        server.run([listener])


def _listen(port: int | None) -> socket.socket:
    if port is None:
        with suppress(OSError):
            return socket.create_server((_LOOPBACK, _USUAL_PORT))
    try:
        return socket.create_server((_LOOPBACK, port or 0))
    except OSError as error:
        raise UsageError(f"cannot listen on port {port}: {error.strerror}") from None


def _application(sources: Sources, is_stopping: Callable[[], bool]) -> Starlette:
    studio, turns, waiting = Studio(sources), Turns(), asyncio.Semaphore(_MOST_WAITING)
    copied_cases: set[str] = set()

    async def is_unwanted(request: HttpRequest) -> bool:
        return is_stopping() or await request.is_disconnected()

    def answering(work: Callable[[HttpRequest], Answer], *, draws: bool = False) -> _Handler:
        async def handler(request: HttpRequest) -> Response:
            task, unwanted = partial(work, request), partial(is_unwanted, request)
            answer, notes = await (turns.draw(task, unwanted) if draws else turns.compile(task))
            return JSONResponse({**answer, "warnings": notes})

        return handler

    def baking(bake: Callable[[str], bytes], media_type: str, caching: str) -> _Handler:
        async def handler(request: HttpRequest) -> Response:
            task = partial(bake, request.path_params["key"])
            content, notes = await turns.draw(task, partial(is_unwanted, request))
            headers = {"Cache-Control": caching, "Shadergen-Warnings": json.dumps(notes)}
            return Response(content, headers=headers, media_type=media_type)

        return handler

    def opened(request: HttpRequest) -> Opened:
        return sources.open(_choices(request))

    async def page(_: HttpRequest) -> Response:
        readable = [name for name in TARGET_NAMES if not find_target(name).assemble]
        return HTMLResponse(
            templates.render("pages/playground.html", targets=readable, views=VIEWS)
        )

    async def script(request: HttpRequest) -> Response:
        path = _SCRIPTS.get(request.url.path)
        return Response(
            path.read_bytes() if path else inputs_module(), media_type="text/javascript"
        )

    async def changes(request: HttpRequest) -> Response:
        """Wait until a file behind the token changes. A 202 tells the page to ask again."""
        stamps = studio.stamps.get(request.path_params["token"])
        if stamps is not None and not reads.changed(stamps) and waiting.locked():
            return Response(status_code=202)
        while stamps is not None and not reads.changed(stamps):
            async with waiting:
                if await is_unwanted(request):
                    raise CancelledError
                await asyncio.sleep(POLL_SECONDS)
        return Response(status_code=204)

    async def progress(request: HttpRequest) -> Response:
        return JSONResponse(studio.textures.progress.get(request.path_params["key"], 0))

    async def mesh(request: HttpRequest) -> Response:
        return Response(studio.mesh(request.path_params["key"]), media_type=_BYTES)

    async def cost(request: HttpRequest) -> Response:
        """Measure the shader outside its turn, so that a reload need not wait for that."""

        def compiled() -> Shader:
            source, _, untuned, _ = opened(request)
            return shader_to_measure(source, Request(untuned.project))

        shader, _ = await turns.compile(compiled)
        costs = await run_in_threadpool(costs_of, shader, limits.RUN_SECONDS)
        return JSONResponse({"costs": list(map(asdict, costs))})

    def code(request: HttpRequest) -> Answer:
        query = request.query_params
        return keeping.code(opened(request), query.get("target", ""), is_tuned="tuned" in query)

    def probe(request: HttpRequest) -> Answer:
        return measuring.probe(opened(request), request.query_params.get("at", ""))

    handlers: dict[str, _Handler] = {
        "/": page,
        **dict.fromkeys((*_SCRIPTS, f"/{INPUTS_MODULE}"), script),
        "/shader": answering(lambda request: studio.show(_choices(request))),
        "/code": answering(code),
        "/flags": answering(lambda request: {"flags": keeping.flags(opened(request))}),
        "/case": answering(lambda request: {"case": keeping.case(opened(request), copied_cases)}),
        "/levels": answering(lambda request: measuring.levels(opened(request)), draws=True),
        "/probe": answering(probe, draws=True),
        "/cost": cost,
        "/progress/{key}": progress,
        "/texture/{key}": baking(studio.textures.content, _BYTES, "max-age=86400"),
        "/thumbnail/{key}": baking(thumbnail, "image/png", "no-store"),
        "/mesh/{key}": mesh,
        "/changes/{token}": changes,
    }
    hosts = Middleware(TrustedHostMiddleware, allowed_hosts=[_LOOPBACK, "localhost"])
    routes = [Route(path, _guarded(handler)) for path, handler in handlers.items()]
    return Starlette(routes=routes, middleware=[hosts])


def _guarded(handler: _Handler) -> _Handler:
    async def guarded(request: HttpRequest) -> Response:
        # Another site's page may link to ours, but may not put it to work.
        is_foreign = request.headers.get("sec-fetch-site", "none") not in ("none", "same-origin")
        if is_foreign and request.url.path != "/":
            return Response(status_code=403)
        try:
            response = await handler(request)
        except ShadergenError as error:
            response = JSONResponse({"error": str(error)}, status_code=400)
        except CancelledError:
            response = Response(status_code=503)
        for name, value in _HEADERS.items():
            response.headers.setdefault(name, value)
        return response

    return guarded


def _choices(request: HttpRequest) -> Choices:
    query = request.query_params
    try:
        options, values = (dict(json.loads(query.get(key, "{}"))) for key in ("options", "values"))
        numbers = {name: [float(number) for number in each] for name, each in values.items()}
        time = float(query.get("time", 0))
    except (TypeError, ValueError, OverflowError, RecursionError):
        raise UsageError("'options' and 'values' are JSON objects, the latter of numbers") from None
    scalars = {name: v for name, v in options.items() if isinstance(v, bool | int | float | str)}
    words = {key: query.get(key, "") for key in ("source", "target", "checkpoint", "view", "size")}
    return Choices(**words, options=scalars, values=numbers, time=time)
