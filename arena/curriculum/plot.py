"""Curricula side by side: how often their agents succeed, and how much of the catalogue they keep."""

from collections.abc import Sequence
from functools import partial

from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from arena.curriculum.population import WINDOW
from arena.curriculum.stats import Stats
from arena.figures import LABEL_CHARS, png
from arena.text import one_line

MARK = "threat-arena curriculum figure"


def draw_curricula(curricula: Sequence[Stats]) -> bytes:
    """A PNG. An agent has one colour, and a uniform control is dashed."""
    return png(9, 6.5, partial(_draw, curricula), MARK)


def _draw(curricula: Sequence[Stats], figure: Figure) -> None:
    names = sorted({agent.name for stats in curricula for agent in stats.agents})
    success, kept = figure.subplots(2, sharex=True, height_ratios=[3, 2])
    success.axhspan(0.4, 0.6, color="0.9")
    kept.axhline(0.5, color="0.6", linewidth=1)
    lines, labels = [], []
    for stats in curricula:
        colour, style = "0.4", "--" if stats.uniform else "-"
        kind = "uniform" if stats.uniform else "evolved" if stats.curriculum in names else stats.curriculum
        for agent in stats.agents:
            colour, points = f"C{names.index(agent.name)}", agent.history[len(agent.history) // 20 :]
            lines += success.plot([p.results for p in points], [p.success for p in points], style, color=colour)
            labels.append(one_line(f"{agent.name}, {kind}")[:LABEL_CHARS])
        shares = [each.techniques / stats.possible_techniques for each in stats.generations]
        kept.plot([each.results_before for each in stats.generations], shares, style, color=colour)
    success.set(title=f"Solved, of the last {WINDOW} episodes", ylim=(0, 1))
    kept.set(title="Techniques in the population", ylim=(0, 1), xlabel="Episodes")
    for axes in (success, kept):
        axes.yaxis.set_major_formatter(PercentFormatter(1))
    success.legend(lines, labels, loc="upper left", bbox_to_anchor=(1, 1), frameon=False, fontsize=9)
