"""Taking a session in: its transcript as Turns, and its recordings."""

import itertools
from collections import defaultdict
from collections.abc import Collection, Sequence

from django.db.models import Q

from corpus.models import Corpus, Recording, Session, Turn
from corpus.pairing.plan import SessionPlan
from corpus.services.digests import digest_of
from corpus.services.history import keeping_edits
from corpus.services.speakers import Speakers
from corpus.transcripts.roster import Roster
from corpus.transcripts.turns import READER_VERSION, Transcript, read_transcript
from voxloom.jobs.progress import Progress
from voxloom.speech.files import checksum


def take_in_session(
    corpus: Corpus,
    plan: SessionPlan,
    recordings: Sequence[Recording],
    *,
    roster: Roster,
    taken: Collection[int],
    progress: Progress,
) -> Session:
    """`taken` holds the sessions that other transcripts of the same folder already stand for."""
    digest, read_with = checksum(plan.transcript), digest_of(READER_VERSION, roster.digest)
    session = _known_session(corpus, plan, digest, recordings, taken) or Session(
        corpus=corpus, name=_free_name(corpus, plan.name)
    )
    is_read = (session.transcript_checksum, session.read_with) == (digest, read_with)
    transcript = None if is_read else read_transcript(plan.transcript, roster)
    session.transcript_path, session.transcript_checksum, session.read_with = str(plan.transcript), digest, read_with
    session.attributes |= plan.attributes
    session.front_matter = transcript.front_matter if transcript else session.front_matter
    with progress.commit():
        if session.pk:
            session.refresh_from_db(
                fields=["title", "date"], from_queryset=Session.objects.select_for_update(no_key=True)
            )
        with keeping_edits(session, "title", "date"):
            session.title, session.date = plan.title or session.title, plan.date or session.date
        session.save()
        if transcript:
            _replace_turns(session, transcript)
        for order, recording in enumerate(recordings):
            attach(recording, session, order=order)
    return session


def attach(recording: Recording, session: Session, *, order: int) -> None:
    if recording.session_id != session.pk:
        recording.segments.untouched().update(is_superseded=True)
    recording.session, recording.order = session, order
    recording.save(update_fields=["session", "order"])


def _known_session(
    corpus: Corpus, plan: SessionPlan, digest: str, recordings: Sequence[Recording], taken: Collection[int]
) -> Session | None:
    """Names prove nothing, since two folders may each hold a `day1.docx`. The place or the contents do."""
    sessions = corpus.sessions.exclude(pk__in=taken)
    stem = str(plan.transcript.with_suffix(""))
    for session in sessions.filter(transcript_path__startswith=stem):
        if session.transcript_path.rpartition(".")[0] == stem:
            return session
    has_these = Q(recordings__in=recordings)
    same_text = corpus.sessions.filter(transcript_checksum=digest)
    return (
        # The same text with other recordings may be a second reading of it, which is a session of its own.
        (same_text.filter(has_these | (Q(recordings=None) & ~Q(pk__in=taken))) if recordings else same_text).first()
        or sessions.filter(has_these).exclude(transcript_path__startswith=f"{plan.transcript.parent}/").first()
    )


def _free_name(corpus: Corpus, name: str) -> str:
    names = itertools.chain([name], (f"{name} ({n})" for n in itertools.count(2)))
    return next(name for name in names if not corpus.sessions.filter(name=name).exists())


def _replace_turns(session: Session, transcript: Transcript) -> None:
    """A turn that a correction left alone keeps its row, and so its segments."""
    speakers = Speakers(session.corpus)
    old: dict[tuple[str, str], list[Turn]] = defaultdict(list)
    for row in session.turns.order_by("-order"):
        old[row.label, row.text].append(row)
    rows = []
    for order, turn in enumerate(transcript.turns):
        same = old[turn.speaker, turn.text]
        row = same.pop() if same else Turn(session=session, label=turn.speaker, text=turn.text)
        row.order, row.role, row.notes = order, turn.role, [note._asdict() for note in turn.notes]
        row.speaker = speakers.named(turn.name, turn.lookup) if turn.name else None
        rows.append(row)
    Turn.objects.filter(pk__in=[row.pk for left in old.values() for row in left]).delete()
    Turn.objects.bulk_create(
        rows, update_conflicts=True, unique_fields=["id"], update_fields=["order", "role", "notes", "speaker"]
    )
