"""What a corpus and its sessions hold, as JSON."""

from typing import Any

from django.db.models import Count, F, Sum

from corpus.models import Corpus, Segment, Session
from voxloom.speech.spans import to_seconds


def corpus_report(corpus: Corpus) -> dict[str, Any]:
    usable = Segment.objects.usable().filter(recording__corpus=corpus)
    totals = usable.aggregate(segments=Count("pk"), samples=Sum(F("end") - F("start"), default=0))
    speakers = corpus.speakers.filter(turns__isnull=False).distinct()
    return {
        "corpus": corpus.name,
        "language": corpus.language,
        "segments": totals["segments"],
        "hours": round(to_seconds(totals["samples"]) / 3600, 4),
        "speakers": speakers.count(),
        "flagged_speakers": list(speakers.exclude(flag="").values("name", "flag", "candidates")),
    }


def session_report(session: Session) -> dict[str, Any]:
    return {
        "name": session.name,
        "title": session.title,
        "date": session.date and session.date.isoformat(),
        "transcript": session.transcript_path,
        "turns": session.turns.count(),
        "recordings": [str(recording.source.path) for recording in session.recordings.select_related("root")],
        "alignment": session.alignments.filter(is_current=True).values_list("report", flat=True).first(),
    }
