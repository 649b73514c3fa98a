"""The three figures, each with one panel for each league."""

from collections.abc import Callable, Sequence

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, PercentFormatter

from arena.errors import BadInput
from arena.figures import LABEL_CHARS, png
from arena.reports.formats import percent
from arena.text import one_line
from arena.viewer.leagues import League, form_leagues
from arena.viewer.library import Contents
from arena.viewer.run import Run

MAX_RUNS = 40
MARK = "threat-arena report figure"


def draw_plots(contents: Contents) -> dict[str, bytes]:
    """PNG images, by file name."""
    scored = [run for run in contents.runs.values() if run.overview.headline]
    if not 0 < len(scored) <= MAX_RUNS:
        raise BadInput(f"--plots takes 1 to {MAX_RUNS} runs with a scored episode, not {len(scored)}. Name the files.")
    leagues = form_leagues(scored)
    return {
        "success-rate.png": _figure("Episodes solved, with 95% intervals", leagues, _success),
        "efficiency.png": _figure("Episodes solved within a number of steps", leagues, _efficiency),
        "trajectory.png": _figure("Mean reward so far", leagues, _trajectory),
    }


def _figure(title: str, leagues: list[League], draw: Callable[[Axes, list[Run], list[str]], None]) -> bytes:
    heights = [max(2.6, 1 + 0.55 * len(league.ranks)) for league in leagues]

    def draw_panels(figure: Figure) -> None:
        figure.suptitle(title, fontweight="bold")
        panels = figure.subfigures(len(leagues), squeeze=False, height_ratios=heights).flat
        for panel, league in zip(panels, leagues, strict=True):
            axes = panel.subplots()
            panel.suptitle("\n".join(one_line(line)[: 2 * LABEL_CHARS] for line in (league.title, league.terms)))
            draw(axes, list(league.ranks), [_label(run, league) for run in league.ranks])

    return png(9, 0.5 + sum(heights), draw_panels, MARK)


def _label(run: Run, league: League) -> str:
    twins = sum(other.agent == run.agent for other in league.ranks) > 1
    name = one_line(run.name if twins else run.agent)
    hinted = run.overview.caveats["hinted"]
    coverage = "" if run.coverage == 1 else f"{percent(run.coverage, 2)} scored"
    notes = ", ".join(filter(None, [coverage, run.overview.mishaps.brief, f"{hinted} with hints" if hinted else ""]))
    lines = [
        f"{name[-LABEL_CHARS:]}, {run.policy}",
        notes and f"({notes})",
        one_line(league.settings[run])[:LABEL_CHARS],
    ]
    return "\n".join(filter(None, lines))


def _success(axes: Axes, runs: list[Run], labels: list[str]) -> None:
    found = [run.overview.headline["solved"] for run in runs]
    places = range(len(runs))
    axes.barh(places, [each.mean for each in found], 0.6, color=[f"C{place}" for place in places])
    axes.hlines(places, [each.same_tasks[0] for each in found], [each.same_tasks[1] for each in found], "black")
    axes.set_yticks(places, [f"{percent(each.mean)}: {label}" for label, each in zip(labels, found, strict=True)])
    axes.set(xlim=(0, 1), ylim=(len(runs) - 0.4, -0.6))
    axes.xaxis.set_major_formatter(PercentFormatter(1))
    axes.yaxis.grid(False)


def _efficiency(axes: Axes, runs: list[Run], labels: list[str]) -> None:
    _curves(axes, [run.overview.solved_within for run in runs], labels, "steps-post")
    axes.set_ylim(-0.02, 1.02)
    axes.yaxis.set_major_formatter(PercentFormatter(1))


def _trajectory(axes: Axes, runs: list[Run], labels: list[str]) -> None:
    _curves(axes, [run.reward_so_far for run in runs], labels, "default")


def _curves(axes: Axes, curves: Sequence[list[float]], labels: list[str], style: str) -> None:
    length = max(map(len, curves)) + 1
    lines = [axes.plot(curve + curve[-1:] * (length - len(curve)), drawstyle=style)[0] for curve in curves]
    axes.set(xlabel="Steps", xlim=(0, length - 1))
    axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    axes.legend(lines, labels, loc="upper left", bbox_to_anchor=(1, 1), frameon=False, fontsize=9)
