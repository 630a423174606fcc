from collections import Counter

from django.db import connection
from django.test.utils import CaptureQueriesContext

from corpus.models import Segment, Speaker
from corpus.models.tallies import BLOCK
from corpus.services import overview


def statuses():
    by_kind, by_grade = (
        overview.summed(rows(None), lambda row: row.status) for rows in (overview.kinds, overview.grades)
    )
    assert by_kind == by_grade
    return {status: amount.segments for status, amount in by_kind.items()}


def copy_to_a_later_block(text):
    segment = Segment.objects.get(text=text)
    segment.pk += 3 * BLOCK
    segment.save(force_insert=True)
    return segment


def test_sums_follow_changes_by_any_route(talk):
    copy = copy_to_a_later_block("noted")
    assert statuses() == {"kept": 7}
    assert Counter(kind[:-1] for kind in overview.kinds(None)).most_common(1)[0][1] == 1
    Segment.objects.filter(pk=copy.pk).update(verdict="rejected")
    assert statuses() == {"kept": 6, "rejected": 1}
    Segment.objects.filter(text="I object").update(is_superseded=True)
    assert statuses() == {"kept": 5, "rejected": 1}
    Speaker.objects.update(gender="female")
    assert {kind.gender for kind in overview.kinds(None)} == {"female"}


def test_a_block_is_recounted_when_someone_who_refuses_comes_to_speak_over_it(talk):
    copy_to_a_later_block("noted")
    Speaker.objects.filter(name="cat").update(consent_withdrawn=True)
    assert statuses() == {"kept": 6}
    Segment.objects.filter(text="I object").update(end=41 * 16000)
    assert statuses() == {"kept": 4}


def test_an_edit_recounts_the_words_of_its_block_alone(talk):
    copy = copy_to_a_later_block("noted")
    assert ("noted", 2) in overview.oddities(None)[1]
    Segment.objects.filter(pk=copy.pk).update(text="Noted, the\nfair\t#")
    with CaptureQueriesContext(connection) as queries:
        characters, words = overview.oddities(None)
    assert sum('SELECT "corpus_segment"."text"' in query["sql"] for query in queries) == 1
    assert ({("noted", 2), ("fair", 2)} <= set(words), "the" in dict(words)) == (True, False)
    assert {"\t", "#"} <= {character for character, *_ in characters}


def test_a_site_with_no_segments_has_no_sums(db):
    assert (overview.kinds(None), overview.oddities(None)) == ([], ([], []))
