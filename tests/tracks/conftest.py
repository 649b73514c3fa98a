from tests.llm.provider import no_real_settings
from tests.server.conftest import no_server_settings

__all__ = ["no_real_settings", "no_server_settings"]
