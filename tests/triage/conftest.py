from tests.llm.provider import no_real_settings, provider
from tests.server.conftest import http, no_server_settings, server, start_server

__all__ = ["http", "no_real_settings", "no_server_settings", "provider", "server", "start_server"]
