"""A dataset's utterances, by split and speaker, ready to be placed."""

import functools
import hashlib
import itertools
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence

from corpus.models import Dataset
from corpus.services.audio import audio_cache
from corpus.services.cuts import frozen_cuts
from corpus.services.digests import digest_of
from corpus.services.hearing import Drafts
from corpus.services.leaks import identities
from simulation.conversations.placing import LONGEST_BURST_MS
from simulation.conversations.simulator import SHORT_MS, Company
from simulation.conversations.utterances import SPLIT_OVER, Sounding, Utterance, sounding_of, utterances_of
from simulation.models import Trim
from simulation.options import SimulateOptions
from voxloom.jobs.progress import Progress
from voxloom.speech.cuts import SPEAKER_CHANGE, SPLITS, TRAIN, Cut
from voxloom.speech.errors import BadFileError, VoxloomError
from voxloom.speech.parallel import map_in_order
from voxloom.speech.processor import usable_cores
from voxloom.speech.spans import to_samples

_AT_A_TIME, _PLENTY, _FEWEST_SPEAKERS = 40, 3, 50
_SHORTEST_MS, _STORED_EVERY = 200, 2000


class Sources:
    def __init__(self, dataset: Dataset, options: SimulateOptions, progress: Progress) -> None:
        self._dataset, self._options, self._progress = dataset, options, progress
        self.skipped = Counter[str]()
        self.notes: list[str] = []
        self.problems: list[BadFileError] = []

    def companies(self) -> list[Company]:
        """Each has a share of the hours as large as its share of the source's."""
        options, size = self._options, max(self._options.speakers, default=2)
        groups, found = self._grouped(), {}
        lengths = {key: sum(cut.length for own in group.values() for cut in own) for key, group in groups.items()}
        for key in sorted(groups, key=lambda key: (SPLITS.index(key[0]), key[1])):
            wanted = to_samples(3600 * options.hours) * lengths[key] / sum(lengths.values())
            if len(speakers := self._utterances(_plenty(groups[key], wanted, options.seed))) >= size:
                found[key] = speakers
            else:
                self.notes.append(f"The {key[0]} split ({key[1]}) is left out: it has {len(speakers)} speakers to use.")
        self.notes += [f"Source cuts skipped because {why}: {count:,}." for why, count in self.skipped.items()]
        needed = set(options.split) or {TRAIN} & self._dataset.report["splits"].keys()
        if not found or needed - {split for split, _ in found}:
            cause = str(self.problems[0]) if self.problems else " ".join(self.notes)
            raise VoxloomError(
                f"{self._dataset} has too few known speakers for conversations of {size}. {cause}".strip()
            )
        total = sum(lengths[key] for key in found)
        companies = [Company(own, *key, 3_600_000 * options.hours * lengths[key] / total) for key, own in found.items()]
        is_short = (said.length_ms <= SHORT_MS for company in companies for own in company.speakers for said in own)
        if options.backchannels and not any(is_short):
            raise VoxloomError(f"{self._dataset} has no utterance of 2 s or less to be a backchannel; add some")
        return companies

    def _grouped(self) -> dict[tuple[str, str], dict[str, list[Cut]]]:
        people, groups = identities(), defaultdict[tuple[str, str], dict[str, list[Cut]]](lambda: defaultdict(list))
        for cut in frozen_cuts(self._dataset.cuts.usable().filter(split__in=self._options.split or SPLITS)):
            if not cut.is_plain or len(cut.supervisions) > 1 or SPEAKER_CHANGE in cut.text:
                self.skipped["they are not one speaker's one utterance"] += 1
            elif not (speaker := cut.supervisions[0].speaker_id):
                self.skipped["their speaker is not known"] += 1
            elif not cut.text:
                self.skipped["they have no words"] += 1
            else:
                groups[cut.split, cut.language][people[speaker]].append(cut)
        return groups

    def _utterances(self, speakers: Sequence[Sequence[Cut]]) -> list[list[Utterance]]:
        soundings, drafts = self._soundings(list(itertools.chain(*speakers))), Drafts()

        def usable(cut: Cut) -> Iterator[Utterance]:
            if not (sounding := soundings.get(trim_key(cut))) or not sounding.edges:
                self.skipped["no speech is heard in them" if sounding else "their audio cannot be read"] += 1
                return
            track = cut.tracks[0]
            heard = drafts.words_in(track.source.recording_id, track.span) if cut.length > SPLIT_OVER else []
            for said in utterances_of(cut, sounding, heard):
                if _SHORTEST_MS <= said.length_ms <= LONGEST_BURST_MS:
                    yield said
                elif said.length_ms > LONGEST_BURST_MS:
                    self.skipped["they are longer than a window, with no word times to split them by"] += 1
                else:
                    self.skipped["they last under 0.2 s"] += 1

        return [own for cuts in speakers if (own := [said for cut in cuts for said in usable(cut)])]

    def _soundings(self, cuts: Sequence[Cut]) -> dict[str, Sounding]:
        by_key = {trim_key(cut): cut for cut in cuts}
        stored = Trim.objects.filter(key__any=by_key).values_list("key", "edges", "level_db")
        known = {key: Sounding(edges, level) for key, edges, level in stored}
        if new := [key for key in by_key if key not in known]:
            self._progress.begin(f"Finding the speech in {len(new):,} utterances", len(new))
        listen = functools.partial(sounding_of, audio_cache())
        found = zip(new, map_in_order(listen, map(by_key.__getitem__, new), processes=usable_cores()), strict=True)
        for batch in itertools.batched(found, _STORED_EVERY):
            self.problems += [own for _, own in batch if isinstance(own, BadFileError)]
            known |= (good := {key: own for key, own in batch if isinstance(own, Sounding)})
            with self._progress.commit():
                Trim.objects.bulk_create(
                    [Trim(key=key, **own._asdict()) for key, own in good.items()], ignore_conflicts=True
                )
            self._progress.advance(len(batch))
        return known


def trim_key(cut: Cut) -> str:
    return digest_of(cut.tracks[0].source.checksum, cut.tracks[0].source.channel, cut.tracks[0].span)


def _plenty(speakers: Mapping[str, list[Cut]], samples: float, seed: int) -> list[list[Cut]]:
    """Enough of a large source to choose from, so that a short simulation need not listen to all of it."""

    def shuffled(name: bytes) -> bytes:
        return hashlib.sha256(b"%d %b" % (seed, name)).digest()

    decks = [
        sorted(speakers[name], key=lambda cut: shuffled(cut.digest))
        for name in sorted(speakers, key=lambda name: shuffled(name.encode()))
    ]
    taken, left = [list[Cut]() for _ in decks], _PLENTY * samples
    for start in range(0, max(map(len, decks)), _AT_A_TIME):
        for number, (deck, own) in enumerate(zip(decks, taken, strict=True)):
            if left <= 0 and (start or number >= _FEWEST_SPEAKERS):
                return [own for own in taken if own]
            own += (more := deck[start : start + _AT_A_TIME])
            left -= sum(cut.length for cut in more)
    return taken
