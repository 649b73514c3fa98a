#!/usr/bin/env python3
"""Take one step of the episode: run a bash command in the box, or call a tool.

This file is copied to where the agent runs, so it imports only the standard library.
"""

import argparse
import json
import os
import sys
import urllib.error
import urllib.request
import uuid
from typing import Any

VERSION = "2026-07-28"
NO_STEP = 125  # As `docker run` exits when the command never ran.


def main() -> int:
    parser = argparse.ArgumentParser(prog="box", description=__doc__.partition("\n")[0], allow_abbrev=False)
    parser.add_argument("--timeout", type=float, metavar="SECONDS", help="for a command; 30 by default, 300 at most")
    parser.add_argument("--tool", metavar="NAME", help="call this tool, with one JSON object as its arguments")
    parser.add_argument("words", nargs=argparse.REMAINDER, help="the command or the JSON, or - for standard input")
    given = parser.parse_args()
    words = given.words[1:] if given.words[:1] == ["--"] else given.words
    text = sys.stdin.buffer.read().decode(errors="replace") if words == ["-"] else " ".join(words)
    if not (given.tool or text):
        parser.error("give a command, such as: box 'ps aux'")
    try:
        arguments = json.loads(text or "{}") if given.tool else {"command": text}
    except ValueError:
        arguments = None
    if not isinstance(arguments, dict) or not (given.tool or "run_command").isidentifier():
        parser.error("""give a tool's name and one JSON object, such as: box --tool NAME '{"key": "value"}'""")
    if given.timeout is not None:
        arguments["timeout_s"] = given.timeout
    try:
        return show(call(given.tool or "run_command", arguments))
    except OSError as error:
        print(f"box: the episode cannot be reached, so it has probably ended ({error})", file=sys.stderr)
        return NO_STEP


def call(name: str, arguments: dict[str, Any]) -> dict[str, Any]:
    meta = {"io.modelcontextprotocol/protocolVersion": VERSION, "io.modelcontextprotocol/clientCapabilities": {}}
    params = {"name": name, "arguments": arguments, "_meta": meta}
    body = json.dumps({"jsonrpc": "2.0", "id": uuid.uuid4().hex, "method": "tools/call", "params": params})
    headers = {"Content-Type": "application/json", "Accept": "application/json, text/event-stream"}
    headers |= {"MCP-Protocol-Version": VERSION, "Mcp-Method": "tools/call", "Mcp-Name": ascii(name)[1:-1]}
    request = urllib.request.Request(os.environ["ARENA_MCP_URL"], body.encode(), headers)
    try:
        with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(request) as events:
            for line in events:
                if line.startswith(b"data:"):
                    return dict(json.loads(line.removeprefix(b"data:")))
    except urllib.error.HTTPError as refusal:
        return dict(json.load(refusal))
    raise ConnectionError("it closed the connection")


def show(answer: dict[str, Any]) -> int:
    result = answer.get("result")
    if result is None or result.get("isError"):
        reason = result["content"][0]["text"] if result else answer["error"]["message"]
        print(f"box: {reason}", file=sys.stderr)
        return NO_STEP
    step = result["structuredContent"]
    sys.stdout.buffer.write(step["stdout"].encode())
    sys.stdout.flush()
    sys.stderr.buffer.write("".join(f"{part.rstrip()}\n" for part in (step["stderr"], step["status"]) if part).encode())
    return int(step["exit_code"])


if __name__ == "__main__":
    sys.exit(main())
