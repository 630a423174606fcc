"""Taking a whole folder in, before anything is heard."""

import filecmp
import itertools
from collections import defaultdict
from dataclasses import dataclass, field
from pathlib import Path

from corpus.models import Corpus, MediaRoot, Recording, Session
from corpus.option_types import boundary
from corpus.options import FolderOptions
from corpus.pairing.pairs import pair_folder
from corpus.pairing.plan import SessionPlan
from corpus.reading.boundary import Boundary
from corpus.services.naming import open_corpus
from corpus.services.recordings import media_root_for, take_in_recording
from corpus.services.sessions import take_in_session
from corpus.services.speakers import store_roster, stored_roster
from corpus.transcripts.roster import read_roster
from voxloom.jobs.locks import advisory_lock
from voxloom.jobs.progress import Progress
from voxloom.speech.errors import BadFileError


@dataclass(slots=True)
class Intake:
    corpus: Corpus
    sessions: dict[int, Session] = field(default_factory=dict)
    unpaired: list[Recording] = field(default_factory=list)
    passed_over: list[Path] = field(default_factory=list)
    problems: list[BadFileError] = field(default_factory=list)
    contested: list[tuple[Recording, Path]] = field(default_factory=list)
    """Recordings whose copies lie beside different transcripts, with each of those. They count as unpaired."""


def take_in_folder(options: FolderOptions, progress: Progress) -> Intake:
    within = boundary(is_from_web=options.is_from_web)
    roster_path = options.roster or _beside(options.folder, "roster.csv", within)
    listing = options.sessions or _beside(options.folder, "sessions.csv", within)
    pairing = pair_folder(options.folder, listing=listing, boundary=within)
    given_roster = read_roster(roster_path) if roster_path else None
    with advisory_lock(f"intake of {options.corpus}"):
        with progress.commit():
            corpus = open_corpus(options.corpus, language=options.language, licence=options.licence)
            if given_roster:
                store_roster(corpus, given_roster)
        roster, root = stored_roster(corpus), media_root_for(options.folder)
        passed_over = [path for path in pairing.passed_over if path not in {roster_path, listing}]
        intake = Intake(corpus, passed_over=passed_over, problems=list(pairing.problems))
        paths = [*(path for plan in pairing.sessions for path in plan.recordings), *pairing.unpaired]
        progress.begin("Reading the folder", len(paths) + len(pairing.sessions))
        recordings = _take_in_recordings(intake, root, paths, progress)
        intake.contested = _contested(pairing.sessions, recordings)
        placed = {recording for recording, _ in intake.contested}
        intake.unpaired += sorted(placed, key=lambda recording: recording.pk)

        def first_met(paths: list[Path]) -> list[Recording]:
            found = [row for row in dict.fromkeys(recordings.get(path) for path in paths) if row and row not in placed]
            placed.update(found)
            return found

        for plan in pairing.sessions:
            try:
                session = take_in_session(
                    corpus,
                    plan,
                    first_met(plan.recordings),
                    roster=roster,
                    taken=intake.sessions.keys(),
                    progress=progress,
                )
                intake.sessions[session.pk] = session
            except BadFileError as problem:
                intake.problems.append(problem)
            progress.advance()
        intake.unpaired += first_met(pairing.unpaired)
    return intake


def _beside(folder: Path, name: str, within: Boundary) -> Path | None:
    return next(map(within.require, folder.glob(name, case_sensitive=False)), None)


def _take_in_recordings(
    intake: Intake, root: MediaRoot, paths: list[Path], progress: Progress
) -> dict[Path, Recording]:
    """Copies of one file give one recording."""
    recordings: dict[Path, Recording] = {}
    rows: dict[int, Recording] = {}
    for path in paths:
        try:
            recording = take_in_recording(intake.corpus, root, path, progress)
            if recording.pk in rows:
                intake.passed_over.append(path)
            recordings[path] = rows.setdefault(recording.pk, recording)
        except BadFileError as problem:
            intake.problems.append(problem)
        progress.advance()
    return recordings


def _contested(plans: list[SessionPlan], recordings: dict[Path, Recording]) -> list[tuple[Recording, Path]]:
    claims: dict[Recording, set[Path]] = defaultdict(set)
    for plan in plans:
        for path in filter(recordings.__contains__, plan.recordings):
            claims[recordings[path]].add(plan.transcript)
    return [
        (recording, transcript)
        for recording, transcripts in claims.items()
        if any(not filecmp.cmp(one, other, shallow=False) for one, other in itertools.pairwise(transcripts))
        for transcript in sorted(transcripts)
    ]
