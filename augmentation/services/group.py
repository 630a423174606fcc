"""The target group's real speech, and the reference speakers that are chosen from it."""

import functools
import itertools
from collections.abc import Iterator
from typing import NamedTuple

from django.db.models import Count, Q, Sum

from augmentation.defaults import MEN, WOMEN
from augmentation.options import AugmentOptions
from augmentation.planning.pools import Person, spread_over_accents
from augmentation.services.material import Material
from augmentation.synthesis.manner import clearness_db, manner_of
from corpus import models
from corpus.filters import SegmentChoice
from corpus.models import Segment, Speaker
from corpus.models.corpora import UNDETERMINED
from corpus.models.segments import BADNESS, LENGTH, SegmentQuerySet
from corpus.reading.people import OLDEST, spell_ages
from corpus.services.audio import read_audio
from corpus.services.cuts import segment_cuts
from corpus.services.naming import corpora_of, corpus_named
from voxloom.speech.cuts import DEV, TEST, TRAIN, Cut
from voxloom.speech.errors import VoxloomError
from voxloom.speech.languages import primary_code
from voxloom.speech.spans import MAX_CLIP, to_samples

_SHORTEST, _LONG_ENOUGH = to_samples(1), to_samples(3)
_LISTENED_TO, _REFERENCES = 10, 3
_WORDS = {WOMEN: ("woman", "women"), MEN: ("man", "men")}


class Chosen(NamedTuple):
    speaker: Speaker
    cuts: list[Cut]
    """The cleanest first."""
    pitch_hz: float
    rank: int
    """Among those of their gender."""


class Group:
    def __init__(self, material: Material, options: AugmentOptions, *, clones: bool) -> None:
        self._material, self._options = material, options
        self._needs_cloning = clones or options.consent == "cloning"
        corpora = list(map(corpus_named, options.voice_corpus)) or [
            corpus
            for corpus in corpora_of(material.dataset)
            if primary_code(corpus.language) in {primary_code(material.language), UNDETERMINED}
        ]
        self._choice = SegmentChoice(min_age=options.min_age or None, max_age=options.max_age, accent=options.accent)
        self._real = Segment.objects.filter(corpus__in=corpora).exclude(origin=Segment.Origin.SYNTHETIC).order_by()
        clips = self._real.alias(length=LENGTH).filter(length__range=(_SHORTEST, MAX_CLIP), speaker__isnull=False)
        self._segments: SegmentQuerySet = self._choice.narrow(clips.usable().exclude(text=""))

    def pool(self) -> list[Chosen]:
        """Women and men by turns."""
        wanted, by_gender = {WOMEN: self._options.women, MEN: self._options.men}, {}
        for gender, count in wanted.items():
            by_gender[gender] = list(itertools.islice(self._chosen(gender), count))
        if lacks := [self._lack(g, wanted[g], len(own)) for g, own in by_gender.items() if len(own) < wanted[g]]:
            ages = spell_ages(self._options.min_age, self._options.max_age or OLDEST)
            accent = f", with the accent {self._options.accent!r}" * bool(self._options.accent)
            remedy = "Record consent to cloning in the admin, lower" if self._needs_cloning else "Lower"
            raise VoxloomError(
                f"the pool of voices aged {ages}{accent} cannot be filled: {'; '.join(lacks)}. {remedy} --women "
                "or --men (for ablate, --pool), widen --min-age, or add a --voice-corpus"
            )
        return [chosen for pair in itertools.zip_longest(*by_gender.values()) for chosen in pair if chosen]

    def sample(self, count: int) -> list[Cut]:
        """Of the group's speech that is not held out. It is the same in any database."""
        free = [person.speaker_id for person in self._people if not self._is_held_out(person)]
        segments = self._free().filter(speaker__any=free).order_by("recording__checksum", "start")
        return sorted(_cuts(segments[:count]), key=lambda cut: cut.digest)

    @functools.cached_property
    def _people(self) -> list[Person]:
        rows = self._segments.values_list("speaker", "speaker__gender", "speaker__accent").annotate(samples=Sum(LENGTH))
        people, in_train = self._material.people, self._material.train_people
        return [Person._make((people[row[0]], *row, people[row[0]] in in_train)) for row in rows]

    @functools.cached_property
    def _tested(self) -> set[str]:
        """Those outside this train split who are in any dev or test split, or whom their source puts in one."""
        outside = self._real.filter(speaker__any=[p.speaker_id for p in self._people if not p.is_in_train])
        frozen = models.Cut.objects.exclude(split=TRAIN).filter(
            segments__overlap=list(outside.values_list("pk", flat=True))
        )
        held = Q(pk__any={pk for own in frozen.values_list("segments", flat=True) for pk in own})
        speakers = outside.filter(held | Q(source_split__in=[DEV, TEST])).values_list("speaker", flat=True)
        return {self._material.people[pk] for pk in set(speakers)}

    @functools.cached_property
    def _willing(self) -> set[int]:
        return set(Speaker.objects.ids(Q(consents_to_cloning=True)))

    def _is_held_out(self, person: Person) -> bool:
        return person.identity in self._material.held_people or person.identity in self._tested

    def _lacks_consent(self, person: Person) -> bool:
        return self._needs_cloning and person.speaker_id not in self._willing

    def _free(self) -> SegmentQuerySet:
        """Nobody who is held out may be heard in a clip, even behind its speaker."""
        people = self._material.people
        return self._segments.without(Q(pk__any=[pk for pk in people if people[pk] in self._material.held_people]))

    def _chosen(self, gender: str) -> Iterator[Chosen]:
        free = {
            person.identity: person
            for person in sorted(self._people, key=lambda person: person.samples)
            if person.gender == gender and not (self._is_held_out(person) or self._lacks_consent(person))
        }
        ranks, segments = itertools.count(), self._free()
        for person in spread_over_accents(list(free.values()), seed=self._options.seed):
            if cuts := _cleanest(segments.filter(speaker=person.speaker_id)):
                manner = manner_of([cut.render(read_audio) for cut in cuts], [cut.text for cut in cuts])
                yield Chosen(Speaker.objects.get(pk=person.speaker_id), cuts, manner.pitch_hz, next(ranks))

    def _lack(self, gender: str, wanted: int, found: int) -> str:
        fitting = [person for person in self._people if person.gender == gender]
        held = sum(map(self._is_held_out, fitting))
        others = {
            "in dev or test": held,
            "without consent to cloning": sum(self._lacks_consent(p) for p in fitting if not self._is_held_out(p)),
            "outside the filter or of unknown age": self._real.filter(speaker__gender=gender).aggregate(
                count=Count("speaker", distinct=True)
            )["count"]
            - len(fitting),
            "of unknown gender": sum(not person.gender for person in self._people),
        }
        why = ", ".join(f"{count:,} {words}" for words, count in others.items() if count)
        return f"it needs {wanted} {_WORDS[gender][wanted != 1]} and has {found}" + f" ({why})" * bool(why)


def _cleanest(segments: SegmentQuerySet) -> list[Cut]:
    """The likeliest by their scores and lengths are listened to."""
    likeliest = segments.alias(is_short=Q(length__lt=_LONG_ENOUGH), badness=BADNESS).order_by(
        "is_short", "badness", "recording__checksum", "start"
    )
    heard = [(clearness_db(cut.render(read_audio)), cut) for cut in _cuts(likeliest[:_LISTENED_TO])]
    heard.sort(key=lambda pair: (pair[1].length < _LONG_ENOUGH, -pair[0], pair[1].digest))
    return [cut for clearness, cut in heard if clearness > 0][:_REFERENCES]


def _cuts(segments: SegmentQuerySet) -> list[Cut]:
    return list(segment_cuts(Segment.objects.filter(pk__any=list(segments.values_list("pk", flat=True)))))
