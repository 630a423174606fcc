import threading

import pytest
from django.db import connection

from corpus.models import Change, Segment, Speaker, Turn
from corpus.models.corpora import Corpus
from corpus.services import editing, history, people
from corpus.services.hours import with_totals
from tests.corpus.clips import freeze, ingest
from tests.sample import SENTENCES, TRANSCRIPT, correct
from voxloom.speech.errors import ConflictError, VoxloomError

ANYONE = {"version": None, "user": None}


def state():
    return list(
        Segment.objects.current()
        .order_by("start")
        .values_list("id", "start", "end", "text", "speaker", "verdict", "is_edited")
    )


def said(text):
    return Segment.objects.current().get(text__contains=text)


def revert(change):
    return history.revert(Change.objects.get(pk=change))


def tallies_agree():
    corpus = with_totals(Corpus.objects.all()).get()
    return (corpus.good_segments, corpus.good_samples) == Segment.objects.usable().totals()


def test_each_kind_of_edit_is_undone_in_turn_and_can_be_redone(talk):
    states, changes = [], []
    for act in (
        lambda: editing.edit_segment(said("first").pk, {"text": "the 1st item", "end": 190_000}, **ANYONE),
        lambda: editing.merge_segments(said("1st").pk, said("fair").pk, versions=(None, None), user=None),
        lambda: editing.split_segment(said("1st").pk, character=3, at=140_000, **ANYONE),
        lambda: editing.edit_segment(said("1st").pk, {"speaker_id": None, "verdict": "rejected"}, **ANYONE),
    ):
        states.append(state())
        changes.append(act().change)
        assert tallies_agree()
    last = state()
    assert [row[1:4] for row in last[2:4]] == [(128_000, 140_000, "the"), (140_000, 240_000, "1st item is the fair")]
    undoings = []
    for change, before in zip(changes[::-1], states[::-1], strict=True):
        undoings.append(revert(change))
        assert (state(), tallies_agree()) == (before, True)
    for undoing in undoings[::-1]:
        revert(undoing)
    assert state() == last


def test_a_revert_does_not_undo_later_work(talk):
    first = editing.edit_segment(said("noted").pk, {"text": "one"}, **ANYONE).change
    editing.edit_segment(said("one").pk, {"text": "two"}, **ANYONE)
    split = editing.split_segment(said("I object").pk, character=1, at=None, **ANYONE)
    editing.edit_segment(split.segments[1], {"text": "protest"}, **ANYONE)
    before = state()
    for change in (first, split.change):
        with pytest.raises(ConflictError, match="has changed since"):
            revert(change)
    assert state() == before


@pytest.mark.django_db(transaction=True, serialized_rollback=True)
def test_of_two_people_who_save_at_once_one_is_told(talk):
    segment, outcomes, together = said("noted"), {}, threading.Barrier(2)

    def save(text):
        together.wait()
        try:
            outcomes[text] = editing.edit_segment(segment.pk, {"text": text}, version=segment.version, user=None)
        except ConflictError as error:
            outcomes[text] = error
        connection.close()

    threads = [threading.Thread(target=save, args=[text]) for text in ("mine", "theirs")]
    [thread.start() for thread in threads], [thread.join() for thread in threads]
    (winner,) = [text for text, outcome in outcomes.items() if isinstance(outcome, editing.Edit)]
    assert (len(outcomes), Segment.objects.get(pk=segment.pk).text) == (2, winner)


@pytest.mark.parametrize(
    "changes", [{"text": " "}, {"start": 700_000}, {"end": 10**7}, {"start": 0}, {"speaker_id": 10**9}]
)
def test_an_impossible_edit_is_refused(talk, changes):
    with pytest.raises(VoxloomError):
        editing.edit_segment(said("noted").pk, changes, **ANYONE)


@pytest.mark.parametrize(
    ("one", "other", "cause"), [("evening", "hello", "different speakers"), ("evening", "first", "neighbours")]
)
def test_an_impossible_merge_is_refused(talk, one, other, cause):
    with pytest.raises(VoxloomError, match=cause):
        editing.merge_segments(said(one).pk, said(other).pk, versions=(None, None), user=None)


def test_merging_with_a_rejected_segment_does_not_make_it_usable(talk):
    Segment.objects.filter(text="is the fair").update(verdict="rejected")
    editing.merge_segments(said("fair").pk, said("first").pk, versions=(None, None), user=None)
    assert said("fair").verdict == "rejected"


def test_a_split_falls_in_the_pause_is_scored_and_outlives_a_new_alignment(built, build, folder):
    segment = said("Good evening")
    halves = editing.split_segment(segment.pk, character=len(SENTENCES[0]["written"]), at=None, **ANYONE).segments
    first, second = Segment.objects.filter(pk__in=halves)
    assert SENTENCES[0]["end"] - 0.3 < first.end / 16000 < SENTENCES[1]["start"] + 0.1
    assert max(first.cer, second.cer) < 0.2
    assert f"{first.heard} {second.heard}" == segment.heard
    build(folder, max_seconds=10)
    assert list(Segment.objects.current().filter(start__lt=segment.end)) == [first, second]


def test_a_frozen_cut_is_withheld_when_part_of_it_turns_out_to_be_a_withdrawn_voice(talk):
    freeze(corpus=["talk"], benchmark=True)
    _, half = editing.split_segment(said("first").pk, character=3, at=None, **ANYONE).segments
    editing.edit_segment(half, {"speaker_id": Speaker.objects.get(name="cat").pk}, **ANYONE)
    Speaker.objects.filter(name="cat").update(consent_withdrawn=True)
    heard = {cut.without_audio.text for cut in Corpus.objects.get().datasets.get().cuts.audible()}
    assert heard == {"good evening all", "hello there", "is the fair", "noted"}


def test_merged_speakers_stay_merged_with_the_strictest_consent_until_reverted(built, build, folder):
    john, norman = Speaker.objects.get(name="John"), Speaker.objects.get(name="Norman")
    Speaker.objects.filter(pk=norman.pk).update(consents_to_training=False)
    before = state(), list(Turn.objects.values_list("speaker"))
    people.merge_speakers(john, [norman.pk])
    assert not Segment.objects.touched().exists()
    assert set(Segment.objects.usable().values_list("speaker__name", flat=True)) == {"Kristin"}
    revert(Change.objects.get(metadata__action="Merge speakers").pk)
    assert (state(), list(Turn.objects.values_list("speaker"))) == before
    assert Speaker.objects.get(pk=john.pk).consents_to_training
    people.merge_speakers(john, [norman.pk])
    correct(folder / TRANSCRIPT.name, "carried", "adopted")
    build(folder)
    assert not norman.turns.exists()
    assert not norman.segments.current().exists()


def test_ingesting_again_does_not_bring_a_merged_speaker_back(talk, tmp_path):
    people.merge_speakers(Speaker.objects.get(name="ann"), [Speaker.objects.get(name="cat").pk])
    before = state()
    ingest(tmp_path / "talk", "talk")
    assert state() == before
