"""Where one system errs, or where two differ."""

import functools
from collections.abc import Mapping, Sequence
from typing import Any

from dashboard import plots
from dashboard.choosing import DIFFERENCE_COLUMNS, choose_set, difference_cells, length_words
from dashboard.parts import COUNT, RATE, Column, Figure, Heading, Note, Plot, Row, Table, View
from dashboard.utterances import add_utterances
from training.display import interval, metric_name, percent, points
from training.evaluation.comparison import ASPECTS
from training.models import Evaluation
from training.services.mistakes import confusions
from training.services.tallies import pooled, scored_set

_MOST_BARS = 25
_KINDS = "substitutions", "deletions", "insertions"


def fill(view: View) -> None:
    if not (chosen := choose_set(view)):
        return
    _, evaluations, metric = chosen
    by_id = {evaluation.pk: evaluation for evaluation in evaluations}
    names = {pk: evaluation.system for pk, evaluation in by_id.items()}
    first = by_id[view.choose("a", "System A", names)]
    second = by_id.get(view.choose("b", "System B", {0: "none"} | {pk: names[pk] for pk in names if pk != first.pk}))
    aspect = view.choose("by", "By", dict(zip(ASPECTS, ASPECTS, strict=True)), "speaker")
    systems = dict(zip("AB", filter(None, [first, second]), strict=False))
    whole, name = scored_set(first).difference(*pooled([first], [second or first], metric)), metric_name(metric)
    summary = f"{name} of A: {percent(whole['a'])}, in {length_words(whole['length'], metric)}."
    if second:
        between = f" (95% interval {interval(whole)})" if whole["interval"] else ""
        summary += (
            f" B: {percent(whole['b'])}. B − A: {points(whole['difference'])} points{between}; {whole['verdict']}."
        )
    kinds = functools.partial(_by, first, second or first, metric, aspect)
    columns = [Column("kind", aspect.capitalize()), Column("cuts", "Cuts", COUNT), Column("length", "Length", COUNT)]
    columns += [
        *(Column(side.lower(), f"{name} of {side}", RATE) for side in systems),
        *DIFFERENCE_COLUMNS[: 3 * bool(second)],
    ]
    columns += [Column("groups", scored_set(first).unit.capitalize(), COUNT)]
    counted = [Column(side, f"Times in {side}", COUNT) for side in systems]
    view.add(
        Note(summary),
        Figure("by", f"{name} by {aspect}", lambda: _rates(kinds(), systems, aspect, name), is_wide=True),
        Table("groups", f"{name} by {aspect}", columns, kinds, has_latex=True),
        Figure("kinds", "Substitutions, deletions and insertions", lambda: _kinds(systems, metric)),
        Table(
            "confusions",
            "The commonest word errors",
            [Column("said", "Said"), Column("heard", "Heard as"), *counted],
            lambda: _confusions(systems),
        ),
        Heading("Utterances"),
    )
    add_utterances(view, systems, metric)


@functools.lru_cache(maxsize=32)
def _by(first: Evaluation, second: Evaluation, metric: str, aspect: str) -> list[Row]:
    found = scored_set(first).by(aspect, *pooled([first], [second], metric))
    return [{"kind": kind, **figures, **difference_cells(figures)} for kind, figures in found.items()]


def _rates(rows: Sequence[Row], systems: Mapping[str, Evaluation], aspect: str, name: str) -> Plot:
    if len(rows) > _MOST_BARS:
        rows, aspect = (
            sorted(rows, key=lambda row: -row["length"])[:_MOST_BARS],
            f"{aspect} (the {_MOST_BARS} with most speech)",
        )
    labels, notes = (
        [row["kind"] for row in rows],
        [f"{row['cuts']:,} cuts, of length {row['length']:,}" for row in rows],
    )
    traces = [
        plots.bars(labels, [plots.percent(row[side.lower()]) for row in rows], notes, name=side) for side in systems
    ]
    ticks = [f"{plots.shortened(row['kind'], 14)} ({row['cuts']:,})" for row in rows]
    return plots.plot(traces, f"{aspect}, with the number of cuts", f"{name} (%)", xaxis=plots.labelled(ticks))


def _kinds(systems: Mapping[str, Evaluation], metric: str) -> Plot:
    traces = []
    for side, evaluation in systems.items():
        counts: Any = (evaluation.report or {})["counts"][metric]
        shares, texts = (
            [100 * counts[kind] / counts["length"] for kind in _KINDS],
            [f"{counts[kind]:,}" for kind in _KINDS],
        )
        traces.append(
            plots.bars(_KINDS, shares, (f"{text} in {counts['length']:,}" for text in texts), name=side, text=texts)
        )
    return plots.plot(traces, "", "share of the reference (%)", xaxis=plots.labelled(_KINDS), height=420)


def _confusions(systems: Mapping[str, Evaluation]) -> list[Row]:
    counts = {side: confusions(evaluation) for side, evaluation in systems.items()}
    rows = [
        {"said": step.reference or "(nothing)", "heard": step.hypothesis or "(nothing)"}
        | {side: own[step] for side, own in counts.items()}
        for step in dict.fromkeys(step for own in counts.values() for step in own)
    ]
    return sorted(rows, key=lambda row: -sum(int(row[side]) for side in systems))
