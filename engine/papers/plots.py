"""The plots of the divergence analysis and of the optimisers' convergence."""

from collections.abc import Mapping, Sequence
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING

from genepipe.core.atomic import atomic_write
from genepipe.papers.divergence import Increment

if TYPE_CHECKING:
    from matplotlib.figure import Figure

SUFFIXES = (".svg", ".png", ".pdf")
NO_MATPLOTLIB = "plots need matplotlib; install it with: pip install matplotlib"
_BLUE, _ORANGE, _GREEN = "#0072B2", "#D55E00", "#009E73"


def available() -> bool:
    return find_spec("matplotlib") is not None


def plot_divergence(increments: Sequence[Increment], path: Path) -> None:
    """Chang et al.'s Figure 2, with the pairs in order of ΔTP − ΔFP."""
    rows = sorted(increments, key=lambda row: row.divergence)
    figure = _figure(8, 1.1 + 0.32 * len(rows))
    counts, gains = figure.subplots(1, 2, sharey=True, width_ratios=[3, 2])
    places = range(len(rows))
    counts.barh([place + 0.2 for place in places], [row.tp for row in rows], 0.4, label="ΔTP", color=_BLUE)
    counts.barh([place - 0.2 for place in places], [row.fp for row in rows], 0.4, label="ΔFP", color=_ORANGE)
    counts.set_yticks(places, [f"{row.base} + {row.added}" for row in rows], parse_math=False)
    counts.set_xlabel("mentions that the second adds to the first")
    counts.legend(frameon=False)
    gains.barh(places, [row.gain for row in rows], 0.6, color=_GREEN)
    gains.axvline(0, color="black", linewidth=0.8)
    gains.set_xlabel("the union's gain in F")
    _save(figure, path)


def plot_convergence(curves: Mapping[str, Sequence[Sequence[float]]], path: Path) -> None:
    """Each curve is a list of (passes, loss)."""
    figure = _figure(6.5, 4)
    axes = figure.subplots()
    for name, points in curves.items():
        axes.loglog(*zip(*points, strict=True), label=name)
    axes.set(xlabel="passes over the data", ylabel="penalised loss")
    axes.grid(which="both", alpha=0.25)
    axes.legend(frameon=False)
    _save(figure, path)


def _figure(width: float, height: float) -> "Figure":
    from matplotlib.figure import Figure

    return Figure((width, height), layout="constrained")


def _save(figure: "Figure", path: Path) -> None:
    from matplotlib import rc_context

    suffix = path.suffix.lower()
    with rc_context({"svg.fonttype": "none", "svg.hashsalt": "genepipe"}), atomic_write(path) as stream:
        figure.savefig(stream, format=suffix[1:], metadata={"Date": None} if suffix == ".svg" else None)
