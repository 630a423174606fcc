from collections.abc import Mapping
from pathlib import Path
from typing import Any

from django.core.management.base import CommandParser
from rich.console import Console

from corpus.transcripts.roster import read_roster
from voxloom.jobs.commands import VoxloomCommand
from voxloom.jobs.registry import Outcome
from voxloom.jobs.wording import printable


class Command(VoxloomCommand):
    help = "Show the turns read from a transcript. Nothing is stored."
    needs_database = False

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("file", type=Path, help="A .docx, .html or .txt file.")
        parser.add_argument("--roster", type=Path, help="A CSV of the people who may speak.")

    def perform(self, given: Mapping[str, Any]) -> Outcome:
        from corpus.transcripts.turns import read_transcript

        transcript = read_transcript(given["file"], given["roster"] and read_roster(given["roster"]))
        turns = [
            {
                "speaker": turn.speaker or None,
                "role": turn.role or None,
                "text": turn.text,
                "notes": [note.text for note in turn.notes],
                "person": turn.lookup.member.name if turn.lookup.member else turn.name or None,
                "flag": turn.lookup.flag,
                "candidates": [str(member) for member in turn.lookup.candidates],
            }
            for turn in transcript.turns
        ]
        return Outcome({"turns": turns, "front_matter": transcript.front_matter})

    def show(self, report: dict[str, Any], console: Console) -> None:
        for turn in report["turns"]:
            label = ", ".join(filter(None, [turn["speaker"] or "(no speaker)", turn["role"]]))
            label += f" = {turn['person']}" if turn["person"] and turn["person"] not in label else ""
            label += (
                f" [to review: {'; '.join([turn['flag'].replace('_', ' '), *turn['candidates']])}]"
                if turn["flag"]
                else ""
            )
            console.print(printable(label), style="bold")
            console.print(printable("\n".join(filter(None, [turn["text"], " ".join(turn["notes"])]))), end="\n\n")
        speakers = {turn["person"] for turn in report["turns"]} - {None}
        console.print(f"Turns: {len(report['turns']):,}. Speakers: {len(speakers):,}.")
