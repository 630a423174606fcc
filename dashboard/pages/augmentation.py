"""What synthetic speech did, and what was made."""

import functools
from collections.abc import Mapping, Sequence
from typing import Any

from django.urls import reverse

from augmentation import display
from augmentation.models import Ablation, Augmentation
from augmentation.planning.grid import METHOD, REAL
from dashboard import plots
from dashboard.choosing import DIFFERENCE_COLUMNS, difference_cells
from dashboard.parts import COUNT, RATE, Column, Figure, Heading, Note, Plot, Row, Table, View
from training.display import metric_name

_VARIED = {"ratio": "synthetic clips for each real cut", "pool": "pool (women + men)", "llm": "LLM"}


def fill(view: View) -> None:
    if ablations := {row.pk: row for row in Ablation.objects.filter(report__isnull=False)}:
        _ablation(view, ablations[view.choose("ablation", "Ablation", ablations)].report or {})
    else:
        view.add(
            Note(
                "No ablation has finished yet. To see whether synthetic speech helps:",
                "voxloom ablate DATASET --name NAME",
            )
        )
    view.add(Heading("The synthetic speech"))
    if augmentations := {row.pk: row for row in Augmentation.objects.select_related("dataset")}:
        reworded = next(
            (pk for pk, row in augmentations.items() if row.report["llm"] and row.report["max_cer"] is not None), None
        )
        _augmentation(view, augmentations[view.choose("made", "Dataset", augmentations, reworded)])
    else:
        view.add(Note("None has been made yet. To add some to a dataset:", "voxloom augment DATASET --name NEW"))


def _ablation(view: View, report: Mapping[str, Any]) -> None:
    name = metric_name(report["metric"])
    columns = [Column("model", "Model")] * (len({row["model"] for row in report["rows"]}) > 1)
    columns += [Column("label", "Condition"), Column("synthetic_cuts", "Synthetic clips", COUNT)]
    columns += [Column("rate", name, RATE), Column("seeds", "Seeds", COUNT), *DIFFERENCE_COLUMNS]
    models = ", ".join(dict.fromkeys(row["model"] for row in report["rows"]))
    rows = [
        row | {"label": display.condition_label(row), "seeds": len(row["seed_rates"])} | difference_cells(row)
        for row in report["rows"]
    ]
    view.add(
        Note(" ".join([*display.ablation_lines(report), *report["notes"]])),
        Table("ablation", f"{models}: each condition against real speech only", columns, lambda: rows, has_latex=True),
        Figure(
            "conditions",
            f"{name} by condition",
            lambda: _rates([row for row in rows if not row["varies"]], "label", "", name),
        ),
    )
    for varied, across in _VARIED.items():
        own = [row for row in rows if row["condition"] in {METHOD, REAL} and row["varies"] in {"", varied}]
        own = sorted(own, key=lambda row: (row["ratio"], row["varies"]))
        view.add(
            Figure(
                varied,
                f"{name} against {varied.replace('llm', 'LLM')}",
                functools.partial(_rates, own, varied, across, name),
            )
        )


def _rates(rows: Sequence[Row], key: str, across: str, name: str) -> Plot:
    def label(row: Row) -> str:
        if row[key] is None:
            return "real only" if row["condition"] == REAL else "no LLM"
        return str(row[key]).rpartition("/")[2]

    labels, traces = list(dict.fromkeys(map(label, rows))), []
    for model in dict.fromkeys(row["model"] for row in rows):
        own = [row for row in rows if row["model"] == model]
        rates, spans = (
            [100 * row["rate"] for row in own],
            [[100 * end for end in row["rate_interval"] or ()] for row in own],
        )
        places = [row["ratio"] if key == "ratio" else labels.index(label(row)) for row in own]
        notes = (f"{row['label']}: {row['synthetic_cuts']:,} clips; {row['verdict']}" for row in own)
        mode = "lines+markers" if key == "ratio" else "markers"
        traces.append(plots.points(model, places, rates, notes, mode, error_y=plots.whiskers(rates, spans)))
    return plots.plot(
        traces,
        across,
        f"{name} (%), 95% interval",
        xaxis=None if key == "ratio" else plots.labelled(labels, longest=32),
    )


def _augmentation(view: View, made: Augmentation) -> None:
    report, clips = (
        made.report,
        reverse("admin:augmentation_syntheticutterance_changelist", query={"augmentation": made.pk}),
    )
    voices, faults = report["voices"], report["rejections"]
    names = [f"{voice['gender']} {voice['name'].removeprefix('synthetic-')[:4]}" for voice in voices]
    notes, links = (
        (f"{voice['accent']} {voice['base_voice']}" for voice in voices),
        (f"{clips}&voice={voice['id']}" for voice in voices),
    )
    balance = plots.bars(names, [voice["clips"] for voice in voices], notes, links=links)
    dropped = plots.bars(
        list(faults), list(faults.values()), (f"{count:,} of {report['tried']:,} tried" for count in faults.values())
    )
    columns = (
        Column("word", "Word"),
        Column("sentences", "Clips", COUNT),
        Column("share", "Their share", RATE),
        Column("real_share", "In real sentences", RATE),
    )
    view.add(
        Note(" ".join(display.augmentation_lines(report))),
        Figure(
            "voices",
            "Clips kept in each voice",
            lambda: plots.plot([balance], "voice", "clips", xaxis=plots.labelled(names)),
        ),
        Figure(
            "rejections",
            "Rejections by reason",
            lambda: plots.plot([dropped], "", "sentences", xaxis=plots.labelled(list(faults))),
        ),
        Table("overused", "Over-used words", columns, lambda: report["overused"]["words"]),
        Table(
            "reasons",
            "Rejections",
            [Column("reason", "Reason"), Column("count", "Sentences", COUNT)],
            lambda: [{"reason": why, "count": n} for why, n in faults.items()],
        ),
    )
