from tests.llm.provider import no_real_settings

__all__ = ["no_real_settings"]
