"""The main job: a folder of recordings and transcripts becomes scored, speaker-attributed segments."""

from collections.abc import Iterable
from pathlib import Path

from corpus.models import Alignment, Draft, Recording, Session
from corpus.options import BuildOptions
from corpus.services.alignments import align_session
from corpus.services.drafts import Listener
from corpus.services.intake import take_in_folder
from corpus.services.locating import locate_recordings
from corpus.services.reports import corpus_report, session_report
from voxloom.jobs.locks import advisory_lock
from voxloom.jobs.progress import Progress, printable
from voxloom.jobs.registry import Outcome
from voxloom.speech.errors import BadFileError
from voxloom.speech.languages import standard_code


def build_corpus(options: BuildOptions, progress: Progress) -> Outcome:
    listener = Listener(options, standard_code(options.language))
    intake = take_in_folder(options, progress)
    corpus, sessions, problems = intake.corpus, intake.sessions, intake.problems

    _drafts([recording for recording in intake.unpaired if not recording.session_id], listener, problems, progress)
    strays = listener.unpaired_drafts(corpus)
    locate_recordings(corpus, strays, progress)
    located = corpus.sessions.filter(recordings__in=[*intake.unpaired, *(draft.recording for draft in strays)])
    sessions |= {session.pk: session for session in located.exclude(pk__in=sessions)}
    for session in sessions.values():
        with advisory_lock(f"session {session.pk}"):
            if drafts := _drafts(session.recordings.select_related("root"), listener, problems, progress):
                problems += _mismatches(session, align_session(session, drafts, options=options, progress=progress))

    unpaired = [draft.recording.source.path for draft in strays if not draft.recording.session_id]
    reports = [session_report(session) for session in sessions.values()]
    if intake.unpaired and not any(report["recordings"] for report in reports):
        problems += [
            BadFileError(path, "no transcript in the corpus matches it; add its transcript, and check --language")
            for path in unpaired
        ]
    report = corpus_report(corpus) | {
        "recogniser": listener.name,
        "sessions": reports,
        "unpaired_recordings": [str(path) for path in unpaired],
        "unpaired_transcripts": [report["transcript"] for report in reports if not report["recordings"]],
        "passed_over": [str(path) for path in intake.passed_over],
    }
    return Outcome(report, [printable(str(problem)) for problem in problems])


def _drafts(
    recordings: Iterable[Recording], listener: Listener, problems: list[BadFileError], progress: Progress
) -> list[Draft]:
    drafts = []
    for recording in recordings:
        try:
            drafts.append(listener.draft_of(recording, progress))
        except BadFileError as problem:
            problems.append(problem)
    return drafts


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
