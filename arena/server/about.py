"""Routes that describe the server and touch no episode."""

from importlib.metadata import metadata
from typing import Any

from fastapi import APIRouter
from openenv.core.env_server import HealthResponse, JsonRpcErrorCode, JsonRpcResponse, SchemaResponse
from openenv.core.env_server.types import EnvironmentMetadata

from arena.server.messages import State
from arena.server.slots import Slots
from arena.tracks.registry import task_list
from arena.wire import Action, Observation

PACKAGE = metadata("threat-arena")


class Health(HealthResponse):
    episodes: int
    max_episodes: int


def about_routes(slots: Slots) -> APIRouter:
    router = APIRouter(tags=["Server"])

    @router.get("/health")
    async def health() -> Health:
        return Health(episodes=slots.taken, max_episodes=slots.capacity)

    @router.get("/tasks")
    async def tasks() -> list[dict[str, Any]]:
        return task_list()

    @router.get("/metadata")
    async def describe() -> EnvironmentMetadata:
        return EnvironmentMetadata(name=PACKAGE["Name"], description=PACKAGE["Summary"], version=PACKAGE["Version"])

    @router.get("/schema")
    async def schema() -> SchemaResponse:
        return SchemaResponse(
            # verifiers takes a schema called Action for that of an MCP environment, and steps before it resets.
            action=Action.model_json_schema() | {"title": "ArenaAction"},
            observation=Observation.model_json_schema(),
            state=State.model_json_schema(),
        )

    @router.post("/mcp")
    async def mcp() -> dict[str, Any]:
        """`openenv validate` wants a JSON-RPC answer here. MCP itself is on `/mcp/play`."""
        message = "MCP clients connect to /mcp/play"
        return JsonRpcResponse.error_response(JsonRpcErrorCode.METHOD_NOT_FOUND, message).model_dump()

    return router
