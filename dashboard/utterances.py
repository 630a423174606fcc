"""Utterances ranked by their errors, each to hear and with its differences marked."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np
from dash import dcc, html
from django.urls import reverse

from corpus.models.segments import LISTEN
from dashboard import plots
from dashboard.parts import COUNT, Column, Figure, Plot, Row, Table, View
from training.models import Evaluation
from training.services.mistakes import rescored, said_in
from training.services.tallies import scored_set, tallies_of
from voxloom.speech.cuts import Cut
from voxloom.speech.scoring import Metric, Said, Step
from voxloom.speech.scoring.counts import count_errors
from voxloom.speech.spans import to_seconds

_SHOWN, _MOST_STEPS = 10, 400


def add_utterances(view: View, systems: Mapping[str, Evaluation], metric: Metric) -> None:
    cuts = [one.cut for one in scored_set(systems["A"]).placed]
    errors = {side: tallies_of(evaluation, metric)[:, :3].sum(axis=1) for side, evaluation in systems.items()}
    orders = (
        {"worse": "most worsened by B", "better": "most improved by B"} if "B" in systems else {"worse": "most errors"}
    )
    badness = errors["B"] - errors["A"] if "B" in systems else errors["A"]
    ranked = np.argsort(
        -badness if view.choose("order", "First", orders) == "worse" else badness, kind="stable"
    ).tolist()
    start = min(max(int(view.number("from", 0)), 0), len(ranked) - 1)
    shown, lengths = ranked[start : start + _SHOWN], tallies_of(systems["A"], metric)[:, 3]
    by_words: Any = metric.replace("cer", "wer")

    def rows() -> list[Row]:
        said = {side: said_in(evaluation, cuts) for side, evaluation in systems.items()}
        return [
            {"name": cuts[n].name, "text": cuts[n].text, "length": int(lengths[n])}
            | {f"errors {side}": int(errors[side][n]) for side in systems}
            | {side: " ".join(part.text for part in said[side][n]) for side in systems}
            for n in ranked
        ]

    def body() -> Any:
        said = {side: said_in(evaluation, [cuts[n] for n in shown]) for side, evaluation in systems.items()}
        blocks = []
        for place, n in enumerate(shown):
            lines = []
            for side, evaluation in systems.items():
                streams = rescored(evaluation, cuts[n], said[side][place], by_words).streams
                marked = [piece for stream in streams for piece in (*_marked(stream.aligned()), html.Br())]
                lines += [html.B(f"{side}: {errors[side][n]:,} / {lengths[n]:,}"), html.Span(marked)]
            about = _about(view, cuts[n], start + place, has_lanes=by_words == "cpwer")
            blocks.append(html.Div([*about, *lines, *_to_review(view, cuts[n])], className="vl-said"))
        steps = {
            "Previous": start - _SHOWN if start else None,
            "Next": start + _SHOWN if start + _SHOWN < len(ranked) else None,
        }
        turning = [
            dcc.Link(words, view.url_with(**{"from": max(at, 0)})) for words, at in steps.items() if at is not None
        ]
        return html.Div(
            [
                *blocks,
                html.Div(
                    [f"{start + 1:,} to {start + len(shown):,} of {len(ranked):,}", *turning], className="vl-tools"
                ),
            ]
        )

    if by_words == "cpwer":
        cut = cuts[ranked[start]]
        view.add(
            *(
                Figure(f"lanes-{side}", f"Who {side} was scored against in {cut.name}", _lanes(own, cut), is_wide=True)
                for side, own in systems.items()
            )
        )
    columns = [Column("name", "Cut"), Column("text", "Reference"), Column("length", "Length", COUNT)]
    columns += [
        column
        for side in systems
        for column in (Column(side, side), Column(f"errors {side}", f"Errors of {side}", COUNT))
    ]
    view.add(
        Table(
            "utterances",
            "Errors / length. What was said and missed is struck out; what was heard instead is underlined",
            columns,
            rows,
            body=body,
        )
    )


def _about(view: View, cut: Cut, rank: int, *, has_lanes: bool) -> Iterator[Any]:
    if view.user.has_perm(LISTEN):
        audio: Any = {"data-audio": reverse("cut-audio", args=[cut.cut_id]), "aria-label": "Play"}
        yield html.Button(className="vl-play", **audio)
    links: list[Any] = [dcc.Link("Lanes", view.url_with(**{"from": rank}))] * has_lanes
    speakers = ", ".join(plots.shortened(name, 20) for name in cut.texts_by_speaker if name)
    yield html.Header(
        [html.Span(" · ".join(filter(None, [cut.name, speakers, f"{to_seconds(cut.length):.1f} s"]))), *links]
    )


def _to_review(view: View, cut: Cut) -> list[Any]:
    """A link to each segment of its reference, by its words."""
    texts = {part.segment_id: part.text for part in cut.supervisions if part.segment_id}
    if not (texts and view.user.has_perms([LISTEN, "corpus.change_segment"])):
        return []
    links = [
        html.A(
            "the reference" if len(cut.supervisions) == 1 else f"“{plots.shortened(text, 24)}”",
            href=reverse("admin:corpus_segment_review", query={"segment": pk}),
        )
        for pk, text in texts.items()
    ]
    return [html.B("Review"), html.Span(links, className="vl-review")]


def _marked(steps: Sequence[Step]) -> Iterator[Any]:
    for kind, said, heard in steps[:_MOST_STEPS]:
        if kind == "correct":
            yield f"{said} "
        else:
            yield from [*[html.Del(said), " "] * bool(said), *[html.Ins(heard), " "] * bool(heard)]
    yield "…" * (len(steps) > _MOST_STEPS)


def _lanes(evaluation: Evaluation, cut: Cut) -> Any:
    def draw() -> Plot:
        (said,), spoken, rows = said_in(evaluation, [cut]), plots.speakers_stretches(cut.supervisions), []
        for number, stream in enumerate(rescored(evaluation, cut, said, "cpwer").streams):
            (mine, theirs), wrong = stream.speakers, count_errors(stream.reference, stream.hypothesis).errors
            heard = "no voice" if theirs is None else theirs or "its one stream"
            rows.append((mine or "nobody", number, spoken.get(mine or "", []) if mine is not None else []))
            rows.append(
                (
                    f"↳ {plots.shortened(heard, 14)}: {wrong} wrong",
                    number,
                    [_stretch(part, cut) for part in said if part.speaker == theirs],
                )
            )
        return plots.lanes(rows)

    return draw


def _stretch(said: Said, cut: Cut) -> tuple[float, float, str]:
    """Words with no times lie over the whole cut."""
    return said.start or 0, to_seconds(cut.length) if said.end is None else said.end, said.text
