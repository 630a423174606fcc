"""The main job: a folder of recordings and transcripts becomes scored, speaker-attributed segments."""

from typing import NamedTuple

from corpus.models import Session
from corpus.options import AlignOptions, BuildOptions, HearOptions, LocateOptions, SessionOptions
from corpus.services.digests import digest_of
from corpus.services.drafts import Listener
from corpus.services.intake import take_in_folder
from corpus.services.reports import corpus_report, session_report
from voxloom.jobs.progress import Progress
from voxloom.jobs.registry import Job, Outcome
from voxloom.jobs.steps import fan_out, has_fanned_out
from voxloom.speech.errors import BadFileError

_UNMATCHED = "no transcript in the corpus matches it; add its transcript, and check --language"
_CONTESTED = (
    "its recording is also paired with another transcript, which matches it as well or better; "
    "this one may be of another sitting, so check the pairing"
)


class Steps(NamedTuple):
    hear: Job[HearOptions]
    locate: Job[LocateOptions]
    align: Job[SessionOptions]


def build_corpus(options: BuildOptions, steps: Steps, progress: Progress) -> Outcome:
    intake = take_in_folder(options, progress)
    corpus, listener = intake.corpus, Listener(options, intake.corpus.language)
    shared = options.model_dump(include=set(AlignOptions.model_fields))

    strays = [HearOptions(recording=stray.pk, **shared) for stray in intake.unpaired if not stray.session_id]
    outcomes = fan_out(steps.hear, strays, progress)
    if listener.unpaired_drafts(corpus) or has_fanned_out(steps.locate, progress):
        outcomes += fan_out(steps.locate, [LocateOptions(corpus=corpus.pk, **shared)], progress)
    located = {session for outcome in outcomes for session in outcome.report.get("sessions", ())}
    located |= {stray.session_id for stray in intake.unpaired if stray.session_id}
    sessions = [*intake.sessions.values(), *corpus.sessions.filter(pk__in=located - intake.sessions.keys())]
    heard = [SessionOptions(session=s.pk, inputs=inputs, **shared) for s in sessions if (inputs := _inputs(s))]
    outcomes += fan_out(steps.align, heard, progress)

    unpaired = [draft.recording.source.path for draft in listener.unpaired_drafts(corpus)]
    reports = [session_report(session) for session in sessions]
    report = corpus_report(corpus) | {
        "recogniser": listener.name,
        "sessions": reports,
        "unpaired_recordings": [str(path) for path in unpaired],
        "unpaired_transcripts": [report["transcript"] for report in reports if not report["recordings"]],
        "passed_over": [str(path) for path in intake.passed_over],
    }
    unmatched = [BadFileError(path, _UNMATCHED) for path in unpaired] if intake.unpaired and not heard else []
    unmatched += [
        BadFileError(transcript, _CONTESTED)
        for recording, transcript in intake.contested
        if not Session.objects.filter(recordings=recording, transcript_path=str(transcript)).exists()
    ]
    return Outcome.with_problems(report, [*intake.problems, *(p for o in outcomes for p in o.problems), *unmatched])


def _inputs(session: Session) -> str:
    """Empty if the session has no recording."""
    recordings = list(session.recordings.values_list("pk", flat=True))
    return digest_of(session.transcript_checksum, session.read_with, recordings) if recordings else ""
