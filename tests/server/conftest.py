import os
from contextlib import ExitStack

import httpx
import pytest
from openenv.core import GenericEnvClient
from websockets.sync.client import connect

from arena.server import Settings, serve_in_background
from tests.server.support import KEY


class Server:
    """A real server on a free loopback port, with clients that close when the test ends."""

    def __init__(self, stack, max_episodes, settings):
        self._stack = stack
        self.url = stack.enter_context(serve_in_background("127.0.0.1", 0, max_episodes, settings))
        self.http = self.another_http()

    def another_http(self):
        return self._stack.enter_context(httpx.Client(base_url=self.url, timeout=60, trust_env=False))

    def socket(self, **options):
        return self._stack.enter_context(connect(f"ws{self.url.removeprefix('http')}/ws", proxy=None, **options))

    def client(self, **options):
        return self._stack.enter_context(GenericEnvClient(self.url, **options).sync())


@pytest.fixture(autouse=True)
def no_server_settings(monkeypatch):
    for name in Settings.model_fields:
        monkeypatch.delenv(f"ARENA_{name.upper()}", raising=False)
    monkeypatch.setenv("no_proxy", f"127.0.0.1,{os.environ.get('no_proxy', '')}")


@pytest.fixture
def start_server():
    with ExitStack() as stack:
        yield lambda max_episodes=64, **settings: Server(stack, max_episodes, Settings(pages_key=KEY, **settings))


@pytest.fixture
def server(start_server):
    return start_server()


@pytest.fixture
def http(server):
    return server.http
