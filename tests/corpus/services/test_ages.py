import itertools
from datetime import date

from corpus.models import Recording, Segment, Session, Speaker
from corpus.models.ages import Ages


def test_selecting_by_lists_agrees_with_each_rows_own_age(voices):
    corpus = Speaker.objects.first().corpus
    days = date(2010, 12, 31), date(2020, 1, 1), date(2021, 6, 1), None
    sessions = [*(Session.objects.create(corpus=corpus, name=str(day), date=day) for day in days), None]
    for recording, session in zip(Recording.objects.all(), itertools.cycle(sessions)):
        Recording.objects.filter(pk=recording.pk).update(session=session)
    traits = itertools.product((None, 1950, 1951), ((None, None), (60, 69)))
    for speaker, (born, ages) in zip(Speaker.objects.all(), itertools.cycle(traits)):
        Speaker.objects.filter(pk=speaker.pk).update(birth_year=born, age_min=ages[0], age_max=ages[1])
    ids = list(Segment.objects.values_list("pk", flat=True))
    Segment.objects.filter(pk__in=ids[::7]).update(age_min=70, age_max=79)
    Segment.objects.filter(pk__in=ids[::11]).update(speaker=None)

    ages, rows, sizes = Ages(), Segment.objects.values_list("pk", flat=True), set()
    aged = Segment.objects.with_ages().values_list("pk", flat=True)
    for least, most in itertools.combinations_with_replacement((0, 59, 60, 69, 70, 71, 120), 2):
        found = set(rows.filter(ages.within(least, most)))
        assert found == set(aged.filter(youngest__gte=least, oldest__lte=most))
        assert set(rows.filter(ages.across(most))) == set(aged.filter(youngest__lt=most, oldest__gte=most))
        sizes.add(len(found))
    assert len(sizes) > 5
