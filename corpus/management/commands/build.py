from typing import Any

from rich.console import Console
from rich.table import Table

from corpus import jobs
from corpus.display import HEADINGS, report_rows
from voxloom.jobs.commands import JobCommand
from voxloom.jobs.wording import clock, printable


class Command(JobCommand):
    help = "Turn a folder of recordings and transcripts into scored, speaker-attributed segments."
    job = jobs.build

    def show_result(self, report: dict[str, Any], console: Console) -> None:
        show_build(report, console)


def show_build(report: dict[str, Any], console: Console) -> None:
    table = Table("Session, speaker", *HEADINGS, box=None, pad_edge=False)
    for session in report["sessions"]:
        if session["alignment"]:
            whole, *speakers = report_rows(printable(session["name"]), session["alignment"])
            table.add_row(*whole, style="bold")
            if earlier := session.get("earlier_alignment"):
                table.add_row(
                    "  (the alignment before)", clock(earlier["kept_s"]), f"{earlier['kept_words']:,}", style="dim"
                )
            for name, *cells in speakers:
                table.add_row(f"  {name}", *cells)
    if table.rows:
        console.print(table, "", sep="\n", soft_wrap=False)
    has_audio = report["unpaired_recordings"] or table.rows
    lists = {
        "Recordings with no transcript": report["unpaired_recordings"],
        "Transcripts with no recording": report["unpaired_transcripts"] if has_audio else [],
        "Passed over": report["passed_over"],
        "Names to review": [
            f"{speaker['name']}: {speaker['flag'].replace('_', ' ')}"
            + (f"; perhaps {' or '.join(speaker['candidates'])}" if speaker["candidates"] else "")
            for speaker in report["flagged_speakers"]
        ],
    }
    for heading, items in lists.items():
        if items:
            console.print(f"{heading}:", *(f"  {printable(item)}" for item in items), sep="\n")
    turns = sum(session["turns"] for session in report["sessions"])
    console.print(f"Sessions read: {len(report['sessions']):,}, with {turns:,} turns.")
    console.print(
        f"Corpus {report['corpus']}: {report['hours']:.2f} hours kept ({clock(report['hours'] * 3600)}) "
        f"in {report['segments']:,} segments; {report['speakers']:,} speakers."
    )
