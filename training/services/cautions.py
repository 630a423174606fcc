"""What to know about a score. One that would be meaningless is refused."""

from collections.abc import Iterator, Sequence

from corpus.models import Dataset
from corpus.services.cuts import frozen_cuts
from corpus.services.leaks import leaks_between
from training.options import EvaluateOptions
from training.services.planning import require_language
from training.services.systems import System
from voxloom.speech.cuts import DEV, TEST, TRAIN, Cut
from voxloom.speech.errors import VoxloomError


def cautions(system: System, dataset: Dataset, cuts: Sequence[Cut], options: EvaluateOptions) -> list[str]:
    if not system.is_hypotheses:
        require_language(cuts, dataset)
    notes, ancestry = [], {row.digest: row for row in Dataset.objects.filter(digest__in=system.trained_on)}
    if withheld := dataset.report["splits"][options.split]["cuts"] - len(cuts):
        notes.append(f"Cuts left out because a speaker no longer consents: {withheld:,}.")
    if dataset.test_is_machine_chosen and options.split == TEST:
        notes.append("This test split was chosen by a recogniser, so the score is optimistic.")
    if ancestry.keys() != set(system.trained_on):
        notes.append("Some of its training data is not in this database, so leaks from it cannot be found.")
    return notes + [note for seen in ancestry.values() for note in _leaks(system, seen, dataset, cuts, options)]


def _leaks(
    system: System, seen: Dataset, dataset: Dataset, cuts: Sequence[Cut], options: EvaluateOptions
) -> Iterator[str]:
    audio, speakers = leaks_between(frozen_cuts(seen.cuts.filter(split=TRAIN)), cuts)
    trained = f"{system.label} was trained, in {seen}, on"
    tested = f"of the {options.split} split of {dataset}"
    if audio and options.split == TRAIN:
        yield f"It was trained on some of this audio, in {seen}, so this is no test."
    elif audio:
        raise VoxloomError("\n".join([f"{trained} audio {tested}; test it on other data:", *audio]))
    elif speakers and (options.share_speakers or seen.digest == dataset.digest):
        yield f"It was trained on some of these speakers, in {seen}, so the score flatters it."
    elif speakers:
        raise VoxloomError("\n".join([f"{trained} speakers {tested}; use others, or add --share-speakers:", *speakers]))
    if leaks_between(frozen_cuts(seen.cuts.filter(split=DEV)), cuts)[0]:
        yield f"Some of this audio chose its checkpoint, as the dev split of {seen}, so the score is optimistic."
