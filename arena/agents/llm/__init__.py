"""A language model as the defender, behind any OpenAI-compatible endpoint."""
