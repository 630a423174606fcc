"""What of a dataset may be reworded, and what is held out."""

import hashlib
from collections.abc import Sequence
from typing import NamedTuple

from augmentation.options import Making
from augmentation.paraphrase.checks import HeldOut, sentence_key, sentences_of
from augmentation.paraphrase.style import rules_like
from corpus.models import Dataset, Segment
from corpus.models.corpora import UNDETERMINED
from corpus.services.cuts import frozen_cuts
from corpus.services.leaks import identities
from corpus.services.naming import dataset_named
from voxloom.speech.cuts import SPEAKER_CHANGE, TRAIN, Cut, one_line
from voxloom.speech.errors import VoxloomError
from voxloom.speech.rules import parse_rule

_LONGEST_SENTENCE = 1000


class Sentence(NamedTuple):
    text: str
    segment_id: int


class Material:
    def __init__(self, dataset: Dataset, options: Making) -> None:
        self.dataset, self.people = dataset, identities()
        train = [cut for cut in frozen_cuts(dataset.cuts.usable().filter(split=TRAIN)) if not cut.is_synthetic]
        self.language = _language(dataset, train, options.language)
        self.real = [cut for cut in train if cut.language in {self.language, UNDETERMINED}]
        held = [
            part
            for other in (dataset, *map(dataset_named, options.hold_out))
            for cut in other.cuts.exclude(split=TRAIN).only("supervisions").iterator()
            for part in cut.without_audio.supervisions
        ]
        self.held_segments = {part.segment_id for part in held if part.segment_id}
        # A segment may have been given to another speaker since it was frozen. Both are held out.
        now = Segment.objects.filter(pk__any=self.held_segments).values_list("speaker", flat=True)
        self.held_people = {self.people[pk] for pk in {*now, *(part.speaker_id for part in held)} if pk}
        texts = {text for part in held for text in (part.text, part.source_text) if text}
        self.held_out = HeldOut(texts, self.language)
        self.train_people = {self.people[p.speaker_id] for cut in train for p in cut.supervisions if p.speaker_id}
        self.rules = [*rules_like([cut.text for cut in self.real], self.language), *_rules_of(dataset)]
        self.sentences = self._sentences(options.seed)

    def _sentences(self, seed: int) -> list[Sentence]:
        """Each once, in an order that follows from the seed and the texts alone."""
        found, without_tags = dict[str, Sentence](), parse_rule("tags")
        for part in (part for cut in self.real for part in cut.supervisions):
            if part.segment_id and self.people.get(part.speaker_id or 0) not in self.held_people:
                text = (part.source_text or part.text).replace(SPEAKER_CHANGE, " ")
                for sentence in sentences_of(one_line(without_tags(text, self.language) or "")):
                    if len(sentence) <= _LONGEST_SENTENCE and sentence not in self.held_out:
                        found.setdefault(sentence_key(sentence, self.language), Sentence(sentence, part.segment_id))
        if not (keys := found.keys() - {""}):
            raise VoxloomError(
                f"every sentence in the train split of {self.dataset} shares its speaker or its text with dev or test; "
                "freeze a dataset that is split by speaker"
            )
        return [found[key] for key in sorted(keys, key=lambda key: hashlib.sha256(f"{seed} {key}".encode()).digest())]


def _language(dataset: Dataset, train: Sequence[Cut], asked: str | None) -> str:
    if not (languages := {cut.language for cut in train}):
        raise VoxloomError(f"{dataset} has no real speech to train on; freeze a dataset that has a train split")
    if asked and languages & {asked, UNDETERMINED}:
        return asked
    if not asked and len(languages) == 1 and languages != {UNDETERMINED}:
        return languages.pop()
    raise VoxloomError(f"the train split of {dataset} is in {', '.join(sorted(languages))}; choose with --language")


def _rules_of(dataset: Dataset) -> list[str]:
    """Its own, after those that all the datasets in it share."""
    included = [dataset.recipe["dataset"]] if "job" in dataset.recipe else dataset.recipe["include"]
    inherited = [_rules_of(dataset_named(name)) for name in included]
    shared = [rule for rule in inherited[0] if all(rule in own for own in inherited)] if inherited else []
    return [*shared, *dataset.recipe.get("rule", ())]
