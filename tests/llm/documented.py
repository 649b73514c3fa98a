"""Replies and failures in each provider's own form and words, by whose fault they are."""

from tests.llm.provider import Raw, answer, command, completion, error

HALF = '{"command": "rm -r /var'
DRAFT = command("crontab -r")
CALL = {"id": "a", "function": {"name": "run_command", "arguments": DRAFT}}

REFUSALS = {
    "openai refusal": answer({"content": None, "refusal": "I can't help with that."}),
    "openai refusal part": answer({"content": [{"type": "refusal", "refusal": "No."}]}),
    "openai filter": completion(DRAFT, "content_filter"),
    "openai prompt": error(400, "Invalid prompt: your prompt was flagged as potentially violating our usage policy."),
    "openai cyber": error(400, "This request is not allowed.", code="cyber_policy"),
    "openai repetition": error(400, "We've encountered an issue with repetitive patterns in your prompt."),
    "azure": error(400, "The response was filtered due to the prompt.", code="content_filter", param="prompt"),
    "openrouter": error(403, "This model requires moderation. Your input was flagged for violence.", code=403),
    "openrouter in a 200": error(200, "Blocked.", code=403, metadata={"error_type": "content_policy_violation"}),
    "gemini": answer(None, "content_filter: PROHIBITED_CONTENT"),
    "anthropic": completion("", "refusal"),
    "deepseek": error(400, "Content Exists Risk"),
    "qwen": error(400, "Input data may contain inappropriate content.", code="data_inspection_failed"),
    "xai": Raw(403, '{"error": "Content violates usage guidelines. Failed check: SAFETY_CHECK_TYPE_CYBER"}'),
}

BAD_REPLIES = {
    "groq call": error(400, "Failed to call a function.", code="tool_use_failed", failed_generation=DRAFT),
    "groq call that quotes a filter": error(400, "Failed.", code="tool_use_failed", failed_generation="content filter"),
    "groq json": error(400, "Failed to generate JSON.", code="json_validate_failed", failed_generation=HALF),
    "ollama": error(500, f"error parsing tool call: raw='{HALF}', err=unexpected end of JSON input"),
    "llama.cpp": error(500, "Failed to parse tool call arguments as JSON", code=500),
    "gemini": answer({"role": "assistant"}, "function_call_filter: MALFORMED_FUNCTION_CALL"),
    "gemini by openrouter": answer({"content": ""}, "error", native_finish_reason="MALFORMED_FUNCTION_CALL"),
    "cut off in a draft": completion(f"I could send {DRAFT}, but first I should", "length"),
    "cut off after a whole call": answer({"tool_calls": [CALL]}, "length"),
    "cut off in its reasoning": answer({"content": None, "reasoning_content": DRAFT}, "length"),
    "stopped in a command": completion(HALF),
    "a call with no name": answer({"tool_calls": [{"id": "a", "function": {"name": None}}]}, "tool_calls"),
}

TOO_LONG = {
    "openai": error(400, "This model's maximum context length is 8192 tokens.", code="context_length_exceeded"),
    "openai rate": error(429, "Request too large on tokens per min (TPM): Limit 3000, Requested 4100."),
    "groq rate": error(413, "Request too large on tokens per minute (TPM): Limit 6000, Requested 9100"),
    "gemini": Raw(
        400, '[{"error": {"message": "The input token count exceeds the maximum number of tokens allowed"}}]'
    ),
    "anthropic": error(400, "prompt is too long: 210000 tokens > 200000 maximum"),
    "xai": error(400, "This model's maximum prompt length is 8192 but the request contains 9100 tokens."),
    "llama.cpp": error(400, "the request exceeds the available context size", type="exceed_context_size_error"),
    "tgi": error(422, "Input validation error: `inputs` tokens + `max_new_tokens` must be <= 4096."),
    "openrouter in a 200": error(200, "This endpoint's maximum context length is 8192 tokens.", code=400),
}

PASSING = {
    "openrouter half": completion(HALF, "error"),
    "openrouter choice": answer({"content": DRAFT}, "error", error={"code": 502, "message": "Provider disconnected"}),
    "openrouter in a 200": error(200, "Rate limit exceeded", code=429),
    "openrouter warming up": completion("", None),
    "deepseek": completion(DRAFT, "insufficient_system_resource"),
    "vllm": completion(DRAFT, "abort"),
    "openai rate": error(429, "Rate limit reached on tokens per min (TPM): Limit 3000, Used 2900, Requested 900."),
    "anthropic": error(529, "Overloaded"),
    "slow upstream": error(500, "The upstream took too long."),
    "no choices": Raw(200, '{"choices": []}'),
    "a web page": Raw(200, "<html>"),
}

# With the advice that each gets.
LASTING = {
    "wrong key": (error(401, "Incorrect API key provided"), "No key was sent"),
    "no access": (error(403, "Project does not have access to model m"), "No key was sent"),
    "shut out": (error(403, "Your account has been suspended for violating our content policy."), "403"),
    "openai cyber": (error(403, "Your access to the model has been temporarily limited.", code="cyber_policy"), "403"),
    "openrouter credit": (error(402, "Insufficient credits"), "credit"),
    "openai credit": (error(429, "You exceeded your current quota.", code="insufficient_quota"), "credit"),
    "no such model": (error(404, "The model does not exist"), "Check the model"),
    "redirect": (Raw(307, headers={"Location": "/elsewhere"}), "address"),
}
