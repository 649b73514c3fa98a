"""Turning a log of the task into a run file. It reads what the task left there, and starts no box."""

import json
from bisect import bisect_left
from collections.abc import Iterable, Iterator
from datetime import datetime
from pathlib import Path
from typing import Any

from inspect_ai.event import ModelEvent
from inspect_ai.log import EvalLog, EvalSample, read_eval_log, read_eval_log_samples
from inspect_ai.model import ModelOutput, ModelUsage
from pydantic import BaseModel

from arena.agents.base import Reply, total_usage
from arena.agents.llm.agent import LONGEST_REASON
from arena.errors import ArenaError, BadInput
from arena.records import EpisodeRecord, Header, Step
from arena.runs.budget import Price
from arena.runs.writer import encoded
from arena.tracks.registry import completed
from arena.transcript import Transcript
from arena.wire import Observation, Reset

KEY = "arena"  # In the task's metadata it holds a header, and in a sample's store a `Played`.
# What shapes the model's play. The rest of Inspect's settings may hold an address or a key.
GENERATION = {"temperature", "top_p", "top_k", "seed", "max_tokens", "reasoning_effort", "reasoning_tokens", "effort"}
LIMITS = {f"{kind}_limit" for kind in ("message", "token", "turn", "time", "working", "cost")}


class Played(BaseModel):
    record: EpisodeRecord
    step_ends: list[datetime]  # They tell which replies led to each step, whatever the solver was.


class Conversion:
    """`lines` gives the run file's, with one sample in memory at a time."""

    def __init__(self, path: Path, price: Price | None = None) -> None:
        self._path, self._price = path, price
        self.episodes = 0

    def lines(self) -> Iterator[bytes]:
        try:
            yield from self._lines()
        except ArenaError:
            raise
        except Exception as error:  # Inspect's readers pass on whatever zip, JSON and pydantic raise.
            cause = f"{type(error).__name__}: {str(error)[:200]}"
            raise BadInput(f"Cannot read {self._path} as a log of `inspect eval arena/defend`. {cause}") from None

    def _lines(self) -> Iterator[bytes]:
        # As a whole path, which Inspect cannot take for an address.
        location, kind = self._path.resolve(), "eval" if self._path.suffix.lower() == ".eval" else "json"
        options: dict[str, Any] = {"format": kind, "resolve_attachments": "core"}
        log = read_eval_log(location, header_only=kind == "eval", **options)
        if KEY not in (log.eval.metadata or {}):
            raise BadInput(
                f"{self._path} holds no episodes of ours. It must be a log of arena/defend, from version 0.2 or later."
            )
        yield _header(log).model_dump_json().encode() + b"\n"
        # A JSON log can only be read whole, which Inspect would do again for each sample.
        for sample in log.samples or read_eval_log_samples(location, all_samples_required=False, **options):
            self.episodes += 1
            record = _record(sample)
            if self._price:  # Inspect prices only the models that it knows.
                record.cost = self._price.cost_of(record)
                for step in record.steps:
                    step.cost = self._price.cost_of(step)
            yield encoded(record) + b"\n"
        if not self.episodes:
            raise BadInput(f"{self._path} holds no sample. Let one end first, and leave out --no-log-samples.")


def _header(log: EvalLog) -> Header:
    spec = log.eval
    header, epochs = Header.model_validate((spec.metadata or {})[KEY]), spec.config.epochs or 1
    settings = {
        **header.settings,
        **log.plan.config.model_dump(include=GENERATION, exclude_none=True),
        **spec.config.model_dump(include=LIMITS, exclude_none=True),
        **({"solver": spec.solver.rpartition("/")[2]} if spec.solver else {}),
    }
    played = {"model": spec.model, "planned": len(spec.dataset.sample_ids or ()) * epochs or None, "repeats": epochs}
    return Header.model_validate(dict(header) | played | {"settings": settings, "started": spec.created})


def _record(sample: EvalSample) -> EpisodeRecord:
    if KEY in sample.store:
        record = _with_replies(Played.model_validate(sample.store[KEY]), sample)
    else:
        transcript = Transcript(completed(Reset.parse(sample.metadata["reset"])), Observation())
        record = transcript.record(None, "The episode never opened.")
        record.started = datetime.fromisoformat(sample.started_at) if sample.started_at else None
    changes = {
        "repeat": sample.epoch,
        "replays": [each.message[:LONGEST_REASON] for each in sample.error_retries or ()],
        **_usage(sample.model_usage.values()),
    }
    # Inspect can be told to score a sample that failed, but the failure was not the model's.
    if sample.error or sample.invalidation:
        error = sample.error.message[:LONGEST_REASON] if sample.error else "The sample was invalidated in the log."
        changes |= {"score": None, "solved": False, "stop_reason": "error", "error": error, "breakdown": {}}
    return record.model_copy(update=changes)


def _with_replies(played: Played, sample: EvalSample) -> EpisodeRecord:
    before: list[list[ModelEvent]] = [[] for _ in played.record.steps]
    for event in sample.events:
        if isinstance(event, ModelEvent) and (at := bisect_left(played.step_ends, event.timestamp)) < len(before):
            before[at].append(event)
    steps = [_answered(step, events) for step, events in zip(played.record.steps, before, strict=True)]
    return played.record.model_copy(update={"steps": steps})


def _answered(step: Step, events: list[ModelEvent]) -> Step:
    """As in `arena run`, the first step of a reply has its text and its tokens."""
    if not events:
        return step
    last = events[-1].output
    paid = [event.output.usage for event in events if event.output.usage and event.cache != "read"]
    said = {} if step.forced or not last.choices else {"reply": reply_in(last), "thought": _whole(last.message.text)}
    return step.model_copy(update={"model": last.model or None, **said, **_usage(paid)})


def reply_in(output: ModelOutput) -> str:
    calls = [f"{call.function}({json.dumps(call.arguments)})" for call in output.message.tool_calls or ()]
    return _whole("\n".join(filter(None, [output.message.text, *calls])))


def _whole(text: str) -> str:
    """A model can write half of a surrogate pair, which no run file could hold."""
    return text.encode(errors="replace").decode()


def _usage(usages: Iterable[ModelUsage]) -> dict[str, Any]:
    return total_usage([_as_ours(usage) for usage in usages])


def _as_ours(usage: ModelUsage) -> Reply:
    """Inspect's input tokens leave out those that were read from a cache, or written to one."""
    cached = usage.input_tokens_cache_read or 0
    prompt = usage.input_tokens + cached + (usage.input_tokens_cache_write or 0)
    return Reply(
        prompt_tokens=prompt,
        completion_tokens=max(usage.output_tokens, usage.total_tokens - prompt),
        cached_tokens=cached,
        reasoning_tokens=usage.reasoning_tokens or 0,
        cost=usage.total_cost,
    )
