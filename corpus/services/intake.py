"""Taking a whole folder in, before anything is heard."""

from dataclasses import dataclass, field
from pathlib import Path

from corpus.models import Corpus, MediaRoot, Recording, Session
from corpus.options import FolderOptions
from corpus.pairing.pairs import pair_folder
from corpus.services.recordings import media_root_for, take_in_recording
from corpus.services.sessions import take_in_session
from corpus.services.speakers import store_roster, stored_roster
from corpus.transcripts.roster import read_roster
from voxloom.jobs.locks import advisory_lock
from voxloom.jobs.progress import Progress
from voxloom.speech.errors import BadFileError, VoxloomError


@dataclass(slots=True)
class Intake:
    corpus: Corpus
    sessions: dict[int, Session] = field(default_factory=dict)
    unpaired: list[Recording] = field(default_factory=list)
    passed_over: list[Path] = field(default_factory=list)
    problems: list[BadFileError] = field(default_factory=list)
    seen: dict[int, Path] = field(default_factory=dict)
    """Where in the folder each recording was first met."""


def take_in_folder(options: FolderOptions, progress: Progress) -> Intake:
    roster_path = options.roster or _beside(options.folder, "roster.csv")
    listing = options.sessions or _beside(options.folder, "sessions.csv")
    pairing = pair_folder(options.folder, listing=listing)
    given_roster = read_roster(roster_path) if roster_path else None
    with advisory_lock(f"intake of {options.corpus}"):
        with progress.commit():
            corpus = _open_corpus(options)
            if given_roster:
                store_roster(corpus, given_roster)
        roster, root = stored_roster(corpus), media_root_for(options.folder)
        passed_over = [path for path in pairing.passed_over if path not in {roster_path, listing}]
        intake = Intake(corpus, passed_over=passed_over, problems=list(pairing.problems))
        progress.begin("Reading the folder", len(pairing.sessions) + len(pairing.unpaired))
        for plan in pairing.sessions:
            recordings = [found for path in plan.recordings if (found := _recording(intake, root, path, progress))]
            try:
                session = take_in_session(
                    corpus, plan, recordings, roster=roster, taken=intake.sessions.keys(), progress=progress
                )
                intake.sessions[session.pk] = session
            except BadFileError as problem:
                intake.problems.append(problem)
            progress.advance()
        for path in pairing.unpaired:
            if found := _recording(intake, root, path, progress):
                intake.unpaired.append(found)
            progress.advance()
    return intake


def _beside(folder: Path, name: str) -> Path | None:
    return next(folder.glob(name, case_sensitive=False), None)


def _open_corpus(options: FolderOptions) -> Corpus:
    language = options.language
    corpus, _ = Corpus.objects.get_or_create(name=options.corpus, defaults={"language": language})
    if corpus.language != language and corpus.recordings.filter(segments__is_superseded=False).exists():
        raise VoxloomError(
            f"the corpus {corpus.name!r} is in {corpus.language!r}; give that language, or another corpus name"
        )
    corpus.language, corpus.licence = language, options.licence or corpus.licence
    corpus.save(update_fields=["language", "licence"])
    return corpus


def _recording(intake: Intake, root: MediaRoot, path: Path, progress: Progress) -> Recording | None:
    try:
        recording = take_in_recording(intake.corpus, root, path, progress)
    except BadFileError as problem:
        intake.problems.append(problem)
        return None
    if intake.seen.setdefault(recording.pk, path) != path:
        progress.log(f"{path} is a copy of {intake.seen[recording.pk]}.")
        intake.passed_over.append(path)
        return None
    return recording
