from tests.llm.provider import no_real_settings, provider

__all__ = ["no_real_settings", "provider"]
