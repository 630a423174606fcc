import itertools

import pytest
from django.db import IntegrityError, transaction

from corpus.models import Alignment, DraftBlock, Segment, Speaker
from corpus.services import alignments
from tests.sample import TRANSCRIPT, correct

pytestmark = pytest.mark.usefixtures("built")


def segment(words):
    return Segment.objects.current().get(text__contains=words)


def assert_no_overlap():
    assert all(one.end <= other.start for one, other in itertools.pairwise(Segment.objects.current()))


def test_a_corrected_transcript_realigns_from_the_draft_and_keeps_peoples_work(build, folder):
    edited, rejected, untouched = segment("400 pounds"), segment("summer fair"), segment("Good evening")
    Segment.objects.filter(pk=edited.pk).update(text="As a curator wrote it.")
    Segment.objects.filter(pk=rejected.pk).update(verdict="rejected")
    blocks = list(DraftBlock.objects.values())
    for old, new in [("400", "four hundred"), ("summer fair", "summer fete"), ("greenhouse", "glasshouse")]:
        correct(folder / TRANSCRIPT.name, old, new)
    report = build(folder).report

    assert list(DraftBlock.objects.values()) == blocks
    assert segment("As a curator wrote it.").pk == edited.pk
    assert (segment("summer f").pk, segment("summer f").verdict) == (rejected.pk, "rejected")
    assert segment("Good evening").pk == untouched.pk
    assert segment("glasshouse").kept
    assert Segment.objects.get(text__contains="greenhouse").is_superseded
    assert report["sessions"][0]["alignment"]["lost_words"]["curated"] > 40
    assert Alignment.objects.filter(is_current=True).count() == 1
    assert_no_overlap()


def test_new_segments_give_way_to_bounds_that_a_person_moved(build, folder):
    moved = segment("I propose")
    Segment.objects.filter(pk=moved.pk).update(start=moved.start - 40_000)
    build(folder, max_seconds=10)
    assert Segment.objects.get(pk=moved.pk).start == moved.start - 40_000
    assert_no_overlap()


def test_a_verdict_given_while_aligning_is_honoured(build, folder, monkeypatch):
    judged, align = segment("Good evening"), alignments.align

    def align_while_someone_judges(*arguments, **options):
        Segment.objects.filter(pk=judged.pk).update(verdict="accepted")
        return align(*arguments, **options)

    monkeypatch.setattr(alignments, "align", align_while_someone_judges)
    build(folder, max_seconds=6)
    assert segment("Good evening").pk == judged.pk
    assert_no_overlap()


def test_a_threshold_changes_without_new_rows_and_a_verdict_wins(build, folder):
    count = Segment.objects.count()
    build(folder, max_wer=0)
    doubted = Segment.objects.filter(kept=False, reason="high_wer").first()
    assert Segment.objects.count() == count
    assert doubted not in Segment.objects.usable()
    Segment.objects.filter(pk=doubted.pk).update(verdict="accepted")
    assert doubted in Segment.objects.usable()


def test_history_keeps_what_an_edit_replaced():
    before = segment("Good evening")
    Segment.objects.filter(pk=before.pk).update(text="Changed.")
    assert [event.text for event in before.events.all()] == [before.text]


def test_withdrawn_consent_follows_lineage_at_any_remove():
    source, child, grandchild, other = (
        segment("400 pounds"),
        segment("Good evening"),
        segment("summer fair"),
        segment("is carried"),
    )
    child.derived_from.add(source)
    grandchild.derived_from.add(child)
    Speaker.objects.filter(pk=source.speaker_id).update(consent_withdrawn=True)
    for selected in (Segment.objects.usable(), Segment.objects.audible()):
        assert {source, child, grandchild, other} & set(selected) == {other}


@pytest.mark.parametrize("change", [{"end": 0}, {"kept": False}, {"verdict": "maybe"}])
def test_the_database_refuses_an_impossible_segment(change):
    with pytest.raises(IntegrityError), transaction.atomic():
        Segment.objects.update(**change)
