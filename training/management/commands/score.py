from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any

from django.core.management.base import CommandParser
from pydantic import Field
from rich.console import Console

from corpus.option_types import Language
from training.display import alignment_lines, metric_name, percent
from training.options import NormaliserName, ScoringOptions
from voxloom.jobs.commands import VoxloomCommand
from voxloom.jobs.flags import add_flags, parse_flags
from voxloom.jobs.registry import Outcome
from voxloom.jobs.wording import printable
from voxloom.speech.scoring import Metric, Scorer, normaliser_named

_UNPAIRED = {
    "without_hypothesis": "With no hypothesis, and so all deleted",
    "without_reference": "With no reference, and so all inserted",
}


class ScoreOptions(ScoringOptions):
    metric: Metric = "wer"
    """scwer and sccer put the pieces between <sc> in their best order."""
    normaliser: NormaliserName = "none@1"
    """none, basic or english, with @VERSION if you like."""
    language: Language | None = None
    """For the normaliser."""
    collar: Annotated[float, Field(ge=0, le=1e6)] = 5
    """For tcpwer, in seconds."""
    alignments: bool = False
    """Show each word of the reference beside the hypothesis's."""


class Command(VoxloomCommand):
    help = "Score hypotheses against a reference, from STM, CTM, SegLST, Kaldi text or manifests."
    needs_database = False

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("reference", type=Path)
        parser.add_argument("hypothesis", type=Path, nargs="+", help="Of several CTM files, each is one speaker.")
        add_flags(parser, ScoreOptions)

    def perform(self, given: Mapping[str, Any]) -> Outcome:
        from corpus.formats.reading import Reading
        from training.evaluation.files import read_items
        from training.evaluation.scoring import score_items

        options = parse_flags(ScoreOptions, given)
        reading = Reading(Path(), encoding=options.encoding)
        references = read_items([given["reference"]], reading, are_hypotheses=False)
        hypotheses = read_items(given["hypothesis"], reading, are_hypotheses=True)
        scorer = Scorer(normaliser_named(options.normaliser), not options.no_spaces, options.collar)
        return Outcome(
            score_items(
                references,
                hypotheses,
                options.metric,
                scorer,
                language=options.language or "",
                aligned=options.alignments,
            )
        )

    def show(self, report: dict[str, Any], console: Console) -> None:
        for name, recording in report["recordings"].items():
            for stream in recording.get("alignments", ()):
                speakers = " against ".join(speaker or "nobody" for speaker in stream["speakers"]) * any(
                    stream["speakers"]
                )
                console.print(*map(printable, [f"{name} {speakers}", *alignment_lines(stream["steps"])]), sep="\n")
        spaces = {True: ", counting spaces", False: ", not counting spaces", None: ""}[report.get("counts_spaces")]
        console.print(
            f"{metric_name(report['metric'])} {percent(report['rate']) or 'has no rate'}: "
            f"{report['errors']:,} errors in {report['length']:,} "
            f"({report['substitutions']:,} substituted, {report['deletions']:,} deleted, "
            f"{report['insertions']:,} inserted), with the normaliser {report['normaliser']}{spaces}."
        )
        for key, words in _UNPAIRED.items():
            if names := report[key]:
                console.print(printable(f"{words}: {len(names):,}, such as {names[0]}."))
