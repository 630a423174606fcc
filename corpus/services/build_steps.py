"""The parts of a build that can run side by side."""

from collections.abc import Iterable
from pathlib import Path

from corpus.models import Alignment, Corpus, Draft, Recording, Session
from corpus.options import HearOptions, LocateOptions, SessionOptions
from corpus.services.alignments import align_session
from corpus.services.drafts import Listener
from corpus.services.locating import locate_recordings
from voxloom.jobs.locks import advisory_lock
from voxloom.jobs.progress import Progress
from voxloom.jobs.registry import Outcome
from voxloom.speech.errors import BadFileError


def hear_recording(options: HearOptions, progress: Progress) -> Outcome:
    recording = Recording.objects.get(pk=options.recording)
    _, problems = _drafts([recording], Listener(options, recording.corpus.language), progress)
    return Outcome.with_problems({}, problems)


def locate_unpaired(options: LocateOptions, progress: Progress) -> Outcome:
    corpus = Corpus.objects.get(pk=options.corpus)
    drafts = Listener(options, corpus.language).unpaired_drafts(corpus)
    locate_recordings(corpus, drafts, progress)
    return Outcome({"sessions": sorted({found for draft in drafts if (found := draft.recording.session_id)})})


def hear_and_align(options: SessionOptions, progress: Progress) -> Outcome:
    with advisory_lock(f"session {options.session}"):
        session = Session.objects.get(pk=options.session)
        listener = Listener(options, session.corpus.language)
        drafts, problems = _drafts(session.recordings.select_related("root"), listener, progress)
        if drafts:
            problems += _mismatches(session, align_session(session, drafts, options=options, progress=progress))
    return Outcome.with_problems({"session": session.name}, problems)


def _drafts(
    recordings: Iterable[Recording], listener: Listener, progress: Progress
) -> tuple[list[Draft], list[BadFileError]]:
    drafts, problems = [], []
    for recording in recordings:
        try:
            drafts.append(listener.draft_of(recording, progress))
        except BadFileError as problem:
            problems.append(problem)
    return drafts, problems


def _mismatches(session: Session, alignment: Alignment) -> list[BadFileError]:
    if not alignment.report["belongs"]:
        names = ", ".join(Path(recording.path).name for recording in session.recordings.all())
        cause = f"it does not match {names}, and may be of another sitting; check the pairing and --language"
        return [BadFileError(session.transcript_path, cause)]
    cause = f"nothing said in it matches {Path(session.transcript_path).name}; check that it belongs to this session"
    return [
        BadFileError(recording.source.path, cause)
        for recording in session.recordings.filter(pk__in=alignment.report["unmatched"])
    ]
