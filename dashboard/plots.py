"""Plotly figures, as plain data. Users' text is escaped, since Plotly reads tags in it."""

import html
import itertools
from collections.abc import Iterable, Sequence
from typing import Any

from dashboard.parts import Plot
from voxloom.jobs.colours import COLOURS
from voxloom.speech.cuts import Supervision
from voxloom.speech.spans import to_seconds

type Trace = dict[str, Any]

_GRID = "rgba(136, 136, 136, 0.2)"


def plain(text: object, longest: int = 200) -> str:
    return html.escape(shortened(str(text), longest), quote=False)


def shortened(text: str, longest: int) -> str:
    return text if len(text) <= longest else f"{text[: longest - 1]}…"


def plot(traces: Sequence[Trace], x: str, y: str, *, xaxis: Any = None, yaxis: Any = None, **layout: Any) -> Plot:
    def axis(title: str, more: Any) -> dict[str, Any]:
        shared = {"automargin": True, "gridcolor": _GRID, "zerolinecolor": "#888"}
        return {"title": {"text": title, "standoff": 8}, **shared, **(more or {})}

    shape = {"height": 290, "margin": {"l": 10, "r": 10, "t": 28, "b": 10}, "colorway": COLOURS, "hovermode": "closest"}
    clear = {"paper_bgcolor": "rgba(0,0,0,0)", "plot_bgcolor": "rgba(0,0,0,0)", "font": {"family": "Inter, sans-serif"}}
    legend = {
        "legend": {"orientation": "h", "y": 1, "yanchor": "bottom"},
        "showlegend": sum("name" in t for t in traces) > 1,
    }
    axes = {"xaxis": axis(x, xaxis), "yaxis": axis(y, yaxis)}
    empty = {} if any(len(trace["x"]) for trace in traces) else _saying("Nothing to show yet")
    return {"data": list(traces), "layout": shape | clear | legend | axes | layout | empty}


def bars(
    labels: Sequence[object],
    values: Sequence[Any],
    notes: Iterable[str],
    *,
    name: str = "",
    links: Iterable[str] = (),
    **more: Any,
) -> Trace:
    """They stand at 0, 1, 2…, so that two with one label stay apart. `labelled` gives their axis."""
    hover = [f"{plain(label)}<br>{plain(note)}" for label, note in zip(labels, notes, strict=True)]
    trace = {"type": "bar", "x": list(range(len(values))), "y": list(values), "hovertext": hover, "hoverinfo": "text+y"}
    return trace | {"customdata": list(links)} | ({"name": plain(name, 40)} if name else {}) | more


def labelled(labels: Sequence[object], every: int = 1, longest: int = 26) -> dict[str, Any]:
    ticks = [plain(label, longest) for label in labels[::every]]
    return {
        "tickvals": list(range(0, len(labels), every)),
        "ticktext": ticks,
        "showgrid": False,
        "zeroline": False,
        "range": [-0.6, len(labels) - 0.4],
        "ticklabeloverflow": "allow",
    }


def points(
    name: str, x: Sequence[Any], y: Sequence[Any], notes: Iterable[object] = (), mode: str = "markers", **more: Any
) -> Trace:
    trace = {"type": "scatter", "mode": mode, "x": list(x), "y": list(y), "hovertext": list(map(plain, notes))}
    return trace | {"marker": {"size": 9}} | ({"name": plain(name, 40)} if name else {"showlegend": False}) | more


def whiskers(values: Sequence[float], intervals: Sequence[Sequence[float] | None]) -> dict[str, Any]:
    pairs = [(value - own[0], own[1] - value) if own else (0, 0) for value, own in zip(values, intervals, strict=True)]
    return {
        "type": "data",
        "arrayminus": [low for low, _ in pairs],
        "array": [high for _, high in pairs],
        "thickness": 1,
    }


def percent(rate: float | None) -> float | None:
    return None if rate is None else 100 * rate


def lanes(rows: Sequence[tuple[str, int, Sequence[tuple[float, float, str]]]]) -> Plot:
    """Each row has a label, the number of its colour, and its stretches: start, end and words."""
    traces = [
        {
            "type": "bar",
            "orientation": "h",
            "y": [number] * len(own),
            "base": [start for start, _, _ in own],
            "x": [end - start for start, end, _ in own],
            "hovertext": [plain(words, 120) for *_, words in own],
            "hoverinfo": "text",
            "marker": {"color": COLOURS[colour % len(COLOURS)], "line": {"color": "white", "width": 1}},
        }
        for number, (_, colour, own) in enumerate(rows)
    ]
    axis = labelled([label for label, _, _ in rows]) | {"range": [len(rows) - 0.4, -0.6]}
    return plot(traces, "time (s)", "", yaxis=axis, barmode="overlay", height=100 + 30 * len(rows))


def speakers_stretches(parts: Sequence[Supervision]) -> dict[str, list[tuple[float, float, str]]]:
    ordered = sorted(parts, key=lambda part: part.speaker or "")
    return {
        speaker: [(to_seconds(part.span.start), to_seconds(part.span.end), part.text) for part in own]
        for speaker, own in itertools.groupby(ordered, key=lambda part: part.speaker or "")
    }


def _saying(words: str) -> dict[str, Any]:
    note = {"text": words, "showarrow": False, "xref": "paper", "yref": "paper", "x": 0.5, "y": 0.5}
    return {"annotations": [note], "xaxis": {"visible": False}, "yaxis": {"visible": False}}
