import json
import re
from pathlib import Path

from playwright.sync_api import expect

from arena.runs.reader import read_episodes
from tests.viewer.samples import episode, save
from tests.web.support import AS_TEXT, HOSTILE, assert_accessible, assert_all_is_text

SAVED = Path(__file__).parents[2] / "benchmarks"
BEFORE, AFTER = (SAVED / f"smollm2-135m-live-{stage}.jsonl" for stage in ("base", "rft"))


def test_it_shows_fifty_pairs_of_the_saved_runs_to_a_page(new_visitor, start_server):
    Path("benchmarks").symlink_to(SAVED)
    before, after = ({(each.seed, each.task): each for each in read_episodes(path)} for path in (BEFORE, AFTER))
    page = new_visitor(start_server().url).open("/demo")
    expect(page.locator(".case")).to_have_count(50)
    expect(page.locator(".card").first).to_contain_text("Before: HuggingFaceTB/SmolLM2-135M-Instruct")
    expect(page.locator(".card").first).to_contain_text(
        re.compile("After: models/responder/rft-2/model *model after SFT and RFT")
    )
    expect(page.locator(".summary tbody tr")).to_have_count(0)  # Both have the same settings.
    expect(page.locator(".summary section").first).to_contain_text("120 with a reply cut off")
    expect(page.locator(".case h2")).to_have_text([f"{task}, seed {seed}" for seed, task in sorted(after)[:50]])
    first, second = page.locator(".case").first.locator("section").all()
    expect(first).to_contain_text(before[min(before)].steps[0].rejected[-1].reply[:60])
    expect(second).to_contain_text(after[min(after)].steps[0].thought)

    page.get_by_role("link", name="Next").first.press("Enter")
    expect(page.locator(".case h2").first).to_have_text("{1}, seed {0}".format(*sorted(after)[50]))
    page.get_by_label("Cases").select_option("better")
    better = sum(after[key].score > before[key].score for key in after)
    expect(page.locator("main")).to_contain_text(f"50 of {better} pairs, page 1")


def test_it_asks_for_runs_and_shows_their_text_as_text(visitor):
    page = visitor.open("/demo")
    expect(page.get_by_text("It takes two runs")).to_be_visible()
    Path("runs").mkdir()
    header, record = map(json.loads, BEFORE.read_text().splitlines()[:2])
    record["steps"][0]["rejected"][-1]["reply"] = header["model"] = HOSTILE
    record["briefing"] += HOSTILE
    for name in "ab":
        Path(f"runs/{name}.jsonl").write_text(f"{json.dumps(header)}\n{json.dumps(record)}\n")
    page = visitor.open("/demo#page=99&show=x")
    expect(page.locator(".unusable")).to_have_text([AS_TEXT] * 2)
    assert_all_is_text(page)


def test_it_opens_on_live_boxes(visitor):
    for name, policy, task, track, seeds in [
        ("triage-base", "base", "triage-1", "triage", 3),
        ("triage-last", "sft+grpo", "triage-1", "triage", 3),
        ("few-base", "base", "T08", "host", 1),
        ("few-last", "sft", "T08", "host", 1),
        ("base", "base", "T02", "host", 2),
        ("last", "sft", "T02", "host", 2),
    ]:
        records = [episode(task, seed, policy != "base", track=track) for seed in range(seeds)]
        model = "small" if policy == "base" else name
        save(f"{name}.jsonl", records, model, agent="hf", policy=policy, base_model="small")
    page = visitor.open("/demo")
    expect(page.locator(".summary h2")).to_have_text(["Before: small", "After: last"])
    expect(page.locator(".case h2")).to_have_text(["T02, seed 0", "T02, seed 1"])


def test_it_says_what_makes_a_comparison_doubtful(visitor):
    save("small.jsonl", [episode(solved=False)], "small", agent="hf", policy="base", max_tokens=64, reasoning=False)
    save("tuned.jsonl", [episode()], "tuned", agent="hf", policy="sft", max_tokens=280, reasoning=True)
    page = visitor.open("/demo")
    expect(page.locator(".summary h2")).to_have_text(["Less trained: small", "More trained: tuned"])
    expect(page.locator(".summary tbody tr")).to_have_text(["max_tokens64280", "reasoningfalsetrue"])


def test_only_a_model_and_its_own_base_are_before_and_after(visitor):
    save("other.jsonl", [episode(solved=False)], "other", agent="hf", policy="base")
    save("tuned.jsonl", [episode()], "tuned", agent="hf", policy="sft", base_model="small")
    page = visitor.open("/demo")
    expect(page.locator(".summary h2")).to_have_text(["A: other", "B: tuned"])
    expect(page.locator("main")).not_to_contain_text(re.compile("before|after:", re.IGNORECASE))
    save("small.jsonl", [episode(solved=False)], "small", agent="hf", policy="base")
    page = visitor.open("/demo")
    expect(page.locator(".summary h2")).to_have_text(["Before: small", "After: tuned"])
    assert_accessible(page)
    page.get_by_label("Before").select_option(label="other (other.jsonl)")
    expect(page.get_by_role("heading", level=1)).to_have_text("Two runs side by side")
