from collections.abc import Mapping
from dataclasses import asdict
from pathlib import Path
from typing import Any

from django.core.management.base import CommandParser
from rich.console import Console

from voxloom.jobs.commands import VoxloomCommand
from voxloom.jobs.datahome import mark_data_home
from voxloom.jobs.registry import Outcome


class Command(VoxloomCommand):
    help = "Check the database, disk, GPU, workers and recordings, and mend what it is asked to."
    needs_database = False

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--quick", action="store_true", help="Read only the recordings whose size or date changed.")
        parser.add_argument("--relink", type=Path, metavar="FOLDER", help="Look here for recordings that were moved.")
        parser.add_argument("--clean", action="store_true", help="Remove Voxloom's own files that nothing refers to.")
        parser.add_argument("--adopt-home", action="store_true", help="Make VOXLOOM_HOME this database's data home.")

    def perform(self, given: Mapping[str, Any]) -> Outcome:
        from corpus.services.relinking import relink
        from voxloom.site import doctor
        from voxloom.site.schema import prepare_database

        done = {}
        if given["relink"] or given["clean"] or given["adopt_home"]:
            prepare_database()
        if given["adopt_home"]:
            mark_data_home(again=True)
        if given["relink"]:
            done["relinked"] = relink(given["relink"].resolve())
        if given["clean"]:
            done["removed"] = doctor.remove_unused_files()
        findings = list(doctor.examine(thorough=not given["quick"]))
        faults = [finding.detail for finding in findings if finding.level == "fault"]
        return Outcome({"findings": [asdict(finding) for finding in findings], **done}, faults)

    def explain_problems(self, count: int) -> str:
        return f"faults found: {count}"

    def show(self, report: dict[str, Any], console: Console) -> None:
        for name, words in (("relinked", "Recordings relinked"), ("removed", "Files removed")):
            if name in report:
                console.print(f"{words}: {report[name]:,}")
        for finding in report["findings"]:
            detail = "see below" if finding["level"] == "fault" else finding["detail"]
            console.print(f"{finding['level']:7}{finding['check']:12}{detail}")
