"""What a corpus, a session or a dataset holds, as JSON."""

from typing import Any

from django.db.models import Q

from corpus.models import Corpus, Dataset, Segment, Session, Turn
from voxloom.speech.spans import to_hours


def corpus_report(corpus: Corpus) -> dict[str, Any]:
    segments, samples = Segment.objects.usable().filter(corpus=corpus).totals()
    speaking = Q(pk__in=Turn.objects.values("speaker")) | Q(pk__in=corpus.tallies.values("speaker"))
    speakers = corpus.speakers.filter(speaking, merged_into=None)
    return {
        "corpus": corpus.name,
        "language": corpus.language,
        "segments": segments,
        "hours": to_hours(samples),
        "speakers": speakers.count(),
        "flagged_speakers": list(speakers.exclude(flag="").values("name", "flag", "candidates")),
    }


def session_report(session: Session) -> dict[str, Any]:
    earlier = session.alignments.filter(is_current=False).order_by("pk").values_list("report", flat=True).last()
    return {
        "name": session.name,
        "title": session.title,
        "date": session.date and session.date.isoformat(),
        "transcript": session.transcript_path,
        "turns": session.turns.count(),
        "recordings": [str(recording.source.path) for recording in session.recordings.select_related("root")],
        "alignment": session.alignments.filter(is_current=True).values_list("report", flat=True).first(),
        "earlier_alignment": earlier and {name: earlier[name] for name in ("kept_s", "kept_words")},
    }


def dataset_report(dataset: Dataset) -> dict[str, Any]:
    if (has_lost_consent := getattr(dataset, "has_lost_consent", None)) is None:
        has_lost_consent = Dataset.objects.with_consent().filter(Q(has_lost_consent=True), pk=dataset.pk).exists()
    withheld = "A speaker in it no longer consents. Their cuts are not played, exported or trained on."
    return {
        "id": dataset.pk,
        "name": dataset.name,
        "version": dataset.version,
        "digest": dataset.digest,
        "is_benchmark": dataset.is_benchmark,
        "test_is_machine_chosen": dataset.test_is_machine_chosen,
        "has_lost_consent": has_lost_consent,
        **dataset.report,
        "notes": [withheld] * has_lost_consent + dataset.report["notes"],
    }
