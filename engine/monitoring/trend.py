"""F1 over the runs, as inline SVG."""

from collections.abc import Sequence
from html import escape
from itertools import groupby
from math import ceil, floor

from genepipe.monitoring.history import ACCEPTED, Entry

RUNS_SHOWN = 120
_WIDTH, _HEIGHT = 760, 220
_LEFT, _RIGHT, _TOP, _BOTTOM = 40, 745, 12, 192
_TICK_STEPS = (0.5, 1, 2, 5, 10, 20)


def trend(entries: Sequence[Entry], lowest: float | None) -> str:
    """A dot for each run, in a band of its 95% interval. The line breaks where the signature changes."""
    entries = entries[-RUNS_SHOWN:]
    bands = [entry["intervals"]["f1"] if entry["intervals"] else [entry["f1"]] * 2 for entry in entries]
    values = [*(edge for band in bands for edge in band), *(entry["f1"] for entry in entries)]
    values += [] if lowest is None else [lowest]
    step = next((step for step in _TICK_STEPS if max(values) - min(values) <= 5 * step), _TICK_STEPS[-1])
    first = min(floor(min(values) / step), round(100 / step) - 1)
    last = max(ceil(max(values) / step), first + 1)
    slot = (_RIGHT - _LEFT) / len(entries)

    def x(run: float) -> str:
        return f"{_LEFT + slot * (run + 0.5):.1f}"

    def y(f1: float) -> str:
        return f"{_BOTTOM - (f1 / step - first) / (last - first) * (_BOTTOM - _TOP):.1f}"

    def rule(kind: str, f1: float) -> str:
        return f'<path class="{kind}" d="M{_LEFT} {y(f1)}H{_RIGHT}"/>'

    parts = []
    for tick in (index * step for index in range(first, last + 1)):
        parts += [rule("grid", tick), f'<text x="{_LEFT - 6}" y="{y(tick)}" dy="4" text-anchor="end">{tick:g}</text>']
    for _, group in groupby(range(len(entries)), lambda run: entries[run]["signature"]):
        runs = list(group)
        overhang = min(0.3, 12 / slot)  # so that a lone run's band has a width
        places = [(runs[0] - overhang, runs[0]), *zip(runs, runs, strict=True), (runs[-1] + overhang, runs[-1])]
        outline = [f"{x(at)},{y(bands[run][1])}" for at, run in places]
        outline += [f"{x(at)},{y(bands[run][0])}" for at, run in reversed(places)]
        line = [f"{x(run)},{y(entries[run]['f1'])}" for run in runs]
        parts.append(f'<polygon points="{" ".join(outline)}"/><polyline points="{" ".join(line)}"/>')
    if lowest is not None:
        parts += [rule("floor", lowest), f'<text x="{_LEFT + 4}" y="{y(lowest)}" dy="-4">floor {lowest:g}</text>']
    for run, entry in enumerate(entries):
        about = f"{entry['time']}: F1 {entry['f1']:.2f}, {entry['verdict']}, model {entry['checksum'][:12]}"
        look = 'r="3"' if entry["verdict"] == ACCEPTED else 'r="5" class="alarm"'
        parts.append(f'<circle cx="{x(run)}" cy="{y(entry["f1"])}" {look}><title>{escape(about)}</title></circle>')
    for run in sorted({0, len(entries) - 1}):
        anchor = "middle" if slot > 80 else "end" if run else "start"
        date = escape(entries[run]["time"][:10])
        parts.append(f'<text x="{x(run)}" y="{_HEIGHT - 8}" text-anchor="{anchor}">{date}</text>')
    label = f"F1 over the last {len(entries)} runs"
    return f'<svg viewBox="0 0 {_WIDTH} {_HEIGHT}" role="img" aria-label="{label}">{"".join(parts)}</svg>'
