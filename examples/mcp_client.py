"""One episode through the official MCP client, over stdio, saved in runs/: python examples/mcp_client.py"""

import asyncio
import os
import sys

from mcp import ClientSession, StdioServerParameters, stdio_client
from mcp.types import TextContent

# The task is chosen here, so that a model cannot learn it or try again. The client would drop ARENA_ variables.
SERVER = StdioServerParameters(
    command=sys.executable, args=["-m", "arena", "mcp", "hunt-easy", "--seed", "7", "--blind"], env=dict(os.environ)
)
# A model would choose these, from `session.list_tools()`.
CALLS = [("start_episode", {}), ("run_command", {"command": "ps aux"}), ("finish", {"verdict": "clean"})]


async def main() -> None:
    async with stdio_client(SERVER) as (read, write), ClientSession(read, write) as session:
        await session.initialize()
        for tool, arguments in CALLS:
            answer = await session.call_tool(tool, arguments)
            print(*(part.text for part in answer.content if isinstance(part, TextContent)))  # For the model.
            if answer.meta:
                print(f"[{tool}: reward {answer.meta['reward']}]")  # For the trainer only.


if __name__ == "__main__":
    asyncio.run(main())
