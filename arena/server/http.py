"""Episodes over plain HTTP."""

import asyncio
from asyncio import CancelledError
from collections.abc import Awaitable, Callable
from typing import Annotated, TypeVar

from fastapi import APIRouter, Depends, Query, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from fastapi.routing import APIRoute
from starlette.requests import ClientDisconnect

from arena.errors import BadInput
from arena.server.ahead import Ahead
from arena.server.callers import Caller, Callers
from arena.server.failures import NotPublic, OverLimit, explain
from arena.server.messages import (
    ClientReset,
    Coming,
    Fields,
    Fork,
    Grade,
    Problem,
    Reply,
    State,
    Target,
    Waiting,
    check_size,
    decode,
    parse_move,
    take_episode_id,
)
from arena.wire import Action

T = TypeVar("T")
COOKIE = "arena-client"


def explained(error: Exception | CancelledError) -> JSONResponse:
    status, code, message = explain(error)
    headers = {"Retry-After": str(error.wait_s if isinstance(error, OverLimit) else 1)} if status == 429 else None
    return JSONResponse(Problem(detail=message, code=code).model_dump(), status, headers)


class ExplainedRoute(APIRoute):
    """Answers a failure itself, because one that reaches uvicorn costs the client its connection."""

    def get_route_handler(self) -> Callable[[Request], Awaitable[Response]]:  # type: ignore[override]
        handle = super().get_route_handler()

        async def handle_or_explain(request: Request) -> Response:
            try:
                return await handle(request)
            except ClientDisconnect:
                return Response(status_code=400)
            except RequestValidationError as error:
                problem = error.errors()[0]
                return explained(BadInput(f"{problem['loc'][-1]}: {problem['msg']}"))
            except (Exception, CancelledError) as error:
                return explained(error)

        return handle_or_explain


async def read_fields(request: Request, episode_id: Annotated[str | None, Query()] = None) -> Fields:
    """Read the body as JSON whatever its content type, so that a bare `curl -d` works and errors match `/ws`."""
    raw = bytearray()
    async for chunk in request.stream():
        raw += chunk
        check_size(raw)
    fields = decode(bytes(raw)) if raw else {}
    if fields.get("episode_id") is None and episode_id is not None:
        fields["episode_id"] = episode_id
    return fields


async def read_caller(request: Request) -> Caller:
    address = request.client.host if request.client else ""
    return Caller(address, request.headers.get("user-agent", ""), request.cookies.get(COOKIE) or None)


Body = Annotated[Fields, Depends(read_fields)]
Sender = Annotated[Caller, Depends(read_caller)]


async def while_connected(request: Request, work: Awaitable[T]) -> T:
    """Cancels `work` if the client hangs up, which is all that can still be received once the body has been read."""
    working, gone = asyncio.ensure_future(work), asyncio.ensure_future(request.receive())
    try:
        await asyncio.wait([working, gone], return_when=asyncio.FIRST_COMPLETED)
        if not working.done():
            raise ClientDisconnect
        return working.result()
    finally:
        working.cancel()
        gone.cancel()


def documented(*forms: Fields, example: Fields) -> Fields:
    """Describe a body for OpenAPI: any one of `forms`, with an optional episode id."""
    target = Target.model_json_schema()["properties"]
    return json_body({"anyOf": [form | {"properties": form["properties"] | target} for form in forms]}, example)


def json_body(schema: Fields, example: Fields) -> Fields:
    return {"requestBody": {"content": {"application/json": {"schema": schema, "example": example}}}}


def http_routes(callers: Callers, ahead: Ahead, *, public: bool) -> APIRouter:
    router = APIRouter(route_class=ExplainedRoute, tags=["Episodes"], responses={"4XX": {"model": Problem}})
    bare = Action.model_json_schema()
    wrapped = {"type": "object", "properties": {"action": bare}, "required": ["action"]}
    reset_body = documented(ClientReset.model_json_schema(), example={"task_id": "T01", "seed": 0})
    step_body = documented(wrapped, bare, example={"action": {"command": "ps aux"}})
    target_body = documented(Target.model_json_schema(), example={})
    coming = Coming.model_json_schema()
    coming["properties"]["resets"]["items"] = coming.pop("$defs")["Reset"]
    coming_body = json_body(coming, {"resets": [{"task_id": "T01", "seed": 1}]})
    fork_body = json_body(Fork.model_json_schema(), {"episode_id": "the id that /reset gave"})

    async def not_if_public(request: Request) -> None:
        if public:
            raise NotPublic(f"a public server has no {request.url.path}; run a server of your own for it")

    for_trainers = [Depends(not_if_public)]

    @router.post("/reset", response_model=Reply, openapi_extra=reset_body)
    async def reset(request: Request, caller: Sender, fields: Body) -> Response:
        """Start an episode. With an `episode_id`, it takes the place of that one."""
        replacing = take_episode_id(fields)
        slot, cookie = await while_connected(request, callers.reset(caller, replacing, ClientReset.parse(fields)))
        response = JSONResponse(slot.reply().dump())
        response.set_cookie(COOKIE, cookie, httponly=True, samesite="strict")
        return response

    @router.post("/ahead", dependencies=for_trainers, openapi_extra=coming_body)
    async def make_ahead(fields: Body) -> Waiting:
        """Start the boxes of resets that are to come. Such a reset, here or on `/ws`, is then answered at once."""
        await ahead.make(Coming.parse(fields).resets)
        return Waiting(ready=ahead.ready)

    @router.post("/step", response_model=Reply, openapi_extra=step_body)
    async def step(request: Request, caller: Sender, fields: Body) -> Response:
        """Run a command or call a tool. The action may be bare, or under `action`."""
        sent = fields.pop("action", {})
        if isinstance(sent, dict):
            fields = sent = fields | sent
        episode_id = take_episode_id(fields)
        reply = await while_connected(request, callers.find(caller, episode_id, playing=True).step(parse_move(sent)))
        # Here and below, a request that did not know the id is not told it.
        return JSONResponse(reply.dump() | {"episode_id": episode_id})

    @router.post("/fork", dependencies=for_trainers, response_model=Reply, openapi_extra=fork_body)
    async def fork(request: Request, caller: Sender, fields: Body) -> Response:
        """Start a branch: a new episode, with an id of its own, in the same state as the one named."""
        branch = await while_connected(request, callers.fork(caller, Fork.parse(fields)))
        return JSONResponse(branch.reply().dump())

    @router.get("/state")
    @router.post("/state", openapi_extra=target_body)
    async def state(caller: Sender, fields: Body) -> State:
        """Say where an episode stands."""
        target = Target.parse(fields)
        return callers.find(caller, target.episode_id).state().model_copy(update=dict(target))

    @router.get("/grader")
    @router.post("/grader", openapi_extra=target_body)
    @router.get("/grade")
    @router.post("/grade", openapi_extra=target_body)
    async def grade(caller: Sender, fields: Body) -> Grade:
        """Give an episode's score, without ending it."""
        target = Target.parse(fields)
        return callers.find(caller, target.episode_id).grade().model_copy(update=dict(target))

    return router
