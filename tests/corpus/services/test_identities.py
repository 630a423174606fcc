"""What a person has said about a speaker or a session holds in all that comes later."""

from datetime import date

import pytest
from django.db import connection

from corpus.filters import SegmentFilter
from corpus.models import Change, Corpus, Segment, Session, Speaker
from corpus.services.history import recorded, revert
from corpus.services.leaks import identities
from corpus.services.people import merge_speakers, set_consent
from tests.corpus.clips import TALK, conversation, ingest
from voxloom.speech.errors import ConflictError


def edit(rows, **values):
    with recorded("Edit") as change:
        rows.update(**values)
    # A change's context lasts until its transaction ends, and a test is one transaction.
    with connection.cursor() as cursor:
        cursor.execute("SET LOCAL pghistory.context_id = ''")
    return Change.objects.get(pk=change)


def test_building_again_keeps_a_persons_date_and_source_id_and_takes_the_rest(build, tmp_path):
    def build_with(title, said):
        (tmp_path / "sessions.csv").write_text(f"transcript,date,title\none.txt,2024-03-04,{title}\n")
        (tmp_path / "one.txt").write_text(f"Lind, Ada, chair\n{said}\nMoss, Bo, captain\nThe county has said no.\n")
        assert not build(tmp_path).problems

    (tmp_path / "roster.csv").write_text("name\nAda Lind\nBo Moss\n")
    build_with("Ferries", "We meet today.")
    edit(Session.objects.all(), date=date(2024, 4, 3))
    edit(Speaker.objects.filter(name="Ada Lind"), source_id="ada")
    build_with("Boats", "We meet again today.")
    assert Session.objects.values_list("date", "title").get() == (date(2024, 4, 3), "Boats")
    assert Speaker.objects.get(name="Ada Lind").source_id == "ada"


def test_a_speaker_who_was_given_another_source_id_keeps_their_refusal_in_the_next_ingest(talk, tmp_path):
    edit(Speaker.objects.filter(name="cat"), source_id="catherine", consent_withdrawn=True)
    ingest(conversation(tmp_path / "talk", [*TALK, ("cat", 50, 52, "one more thing")]), "talk")
    assert (Speaker.objects.count(), Segment.objects.get(text="one more thing").speaker.source_id) == (3, "catherine")


def test_a_revert_that_would_give_two_speakers_one_id_is_refused(talk):
    change = edit(Speaker.objects.filter(name="cat"), source_id="catherine")
    edit(Speaker.objects.filter(name="bob"), source_id="cat")
    with pytest.raises(ConflictError, match="later change"):
        revert(change)


def test_a_merged_name_still_means_that_person_to_filters_and_consent(talk):
    merge_speakers(Speaker.objects.get(name="bob"), [Speaker.objects.get(name="cat").pk])
    assert not SegmentFilter(not_speaker=["cat"]).narrow(Segment.objects.filter(text="I object")).exists()
    assert set_consent(Speaker.objects.filter(name="cat"), "Withdraw", consent_withdrawn=True) == 1
    assert not Segment.objects.audible().filter(text="I object").exists()


def test_a_segment_with_no_speaker_is_withheld_in_an_ingested_session_of_someone_who_withdrew(talk):
    Segment.objects.filter(text="noted").update(speaker=None)
    Speaker.objects.filter(name="cat").update(consent_withdrawn=True)
    assert set(Segment.objects.exclude(pk__in=Segment.objects.audible()).values_list("text", flat=True)) == {
        "I object",
        "noted",
    }


def test_merges_in_several_corpora_join_into_one_person(db):
    for name, merged, kept in (("one", "x", "y"), ("two", "y", "z"), ("three", "z", "x")):
        speakers = Corpus.objects.create(name=name, language="en").speakers
        speakers.create(name=merged, source_id=merged, merged_into=speakers.create(name=kept, source_id=kept))
    speakers.create(name="other", source_id="other")
    assert len(set(identities().values())) == 2
