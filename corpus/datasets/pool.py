"""The cuts of a dataset that is being made. Their bodies wait on disk, and what decides their splits is in memory."""

import hashlib
import os
from collections import Counter
from collections.abc import Hashable, Iterator, Mapping, Sequence
from typing import IO, NamedTuple

import msgspec
import numpy as np

from corpus.datasets.bonds import Members, Overlaps, Sharing, groups
from corpus.datasets.splitting import Group, deal
from corpus.formats.names import Namer, free_name
from voxloom.speech.cuts import SPLITS, TRAIN, Cut, Supervision

_encode = msgspec.json.Encoder().encode


class Entry(msgspec.Struct, gc=False):
    name: str
    conversation: str
    offset: int
    length: int
    language: str
    split: str
    """Empty until it is dealt one."""
    digest: bytes
    text_key: int
    stratum: str
    speakers: list[int]
    segments: list[int]
    is_synthetic: bool
    stored_at: int
    stored_size: int


class Leak(NamedTuple):
    cut: int
    """The one on the training side."""
    other: int
    speaker: Hashable
    """Whom they share, or None if it is audio."""

    def spelled(self, entries: Sequence[Entry]) -> str:
        cut, other = (
            f"{entry.name} ({entry.split}; segment {', '.join(map(str, entry.segments[:3]))})"
            for entry in (entries[self.cut], entries[self.other])
        )
        return f"  {cut} and {other} share {f'the speaker {self.speaker}' if self.speaker else 'a stretch of audio'}"


class Pool:
    def __init__(
        self, spool: IO[bytes], *, people: Mapping[int, str], sessions: Mapping[int, int], balance: Sequence[str]
    ) -> None:
        """`people` has each speaker's identity across corpora, and `sessions` each recording's session."""
        self.entries: list[Entry] = []
        self.repeats = 0
        self.checksum = hashlib.sha256()
        """Of all the bodies."""
        self._spool, self._size = spool, 0
        self._people, self._sessions, self._balance = people, sessions, balance
        self._speakers, self._audio, self._sittings, self._nameless = Sharing(), Overlaps(), Sharing(), Sharing()
        self._seen: set[bytes] = set()
        self._names: set[str] = set()
        self._conversations = Namer()

    def add(self, cut: Cut, text: str) -> None:
        digest = cut.digest
        if (key := digest + cut.split.encode()) in self._seen:
            self.repeats += 1
            return
        self._seen.add(key)
        index, source = len(self.entries), cut.tracks[0].source
        speakers = [part.speaker_id for part in cut.supervisions if part.speaker_id]
        for track in cut.tracks:
            self._audio.add(index, track.source.checksum, *track.span)
        for speaker in speakers:
            self._speakers.add(index, self._people[speaker])
        if sitting := self._sessions.get(source.recording_id or 0):
            self._sittings.add(index, sitting)
            if len(speakers) < len(cut.supervisions):
                self._nameless.add(index, sitting)
        stored = [(t.source.recording_id, t.span.start, t.span.end, t.offset, t.gain_db, t.speed) for t in cut.tracks]
        size = self._spool.write(body := b"%b\n%b" % (_encode(stored), _encode(cut.supervisions)))
        self.checksum.update(body)
        self._names.add(name := free_name(cut.name, self._names))
        self.entries.append(
            Entry(
                name,
                self._conversations("" if cut.is_simulated else source.checksum, cut.conversation),
                cut.offset,
                cut.length,
                cut.language,
                cut.split,
                digest,
                hash(text.lower()) if text else 0,
                self._stratum(cut.supervisions[0]) if self._balance else "",
                speakers,
                [part.segment_id for part in cut.supervisions if part.segment_id],
                cut.is_synthetic,
                self._size,
                size,
            )
        )
        self._size += size

    def add_source(self, index: int, checksum: str, start: int, end: int, speaker: int | None) -> None:
        """A cut answers for the audio and the speaker that it was derived from."""
        self._audio.add(index, checksum, start, end)
        if speaker:
            self._speakers.add(index, self._people[speaker])

    def split(self, *, by: str, dev: float, test: float, seed: int, kept: Mapping[int, str]) -> int:
        """Deal a split to each cut that has none, and return how many groups there were to deal.

        `kept` gives some segments the split that their group is to have.
        """
        ties = {"speaker": [self._speakers, self._nameless], "session": [self._sittings], "segment": []}[by]
        numbers = groups(len(self.entries), [self._audio.members(), *(tie.members() for tie in ties)]).tolist()
        # What is tied to a cut whose split is settled is not dealt. If that is a leak, it shows as one.
        settled = {number for number, entry in zip(numbers, self.entries, strict=True) if entry.split}
        members: dict[int, list[Entry]] = {}
        for number, entry in zip(numbers, self.entries, strict=True):
            if number not in settled:
                members.setdefault(number, []).append(entry)
            entry.split = entry.split or TRAIN
        dealt = deal([self._group(own, by, kept) for own in members.values()], dev=dev, test=test, seed=seed)
        for own, split in zip(members.values(), dealt, strict=True):
            for entry in own:
                entry.split = split
        return len(members)

    def leaks(self, *, of_speakers: bool) -> list[Leak]:
        ranks = np.array([SPLITS.index(entry.split) for entry in self.entries], np.int64)
        members: Members = (self._speakers if of_speakers else self._audio).members()
        keys = list(self._speakers.numbers)
        return [Leak(cut, other, keys[key] if of_speakers else None) for cut, other, key in members.strays(ranks)]

    def bodies(self, entries: Sequence[Entry]) -> Iterator[tuple[Entry, str, str]]:
        """Each with its tracks and its supervisions, as JSON."""
        self._spool.flush()
        spool = self._spool.fileno()
        for entry in entries:
            tracks, _, supervisions = os.pread(spool, entry.stored_size, entry.stored_at).decode().partition("\n")
            yield entry, tracks, supervisions

    def _group(self, entries: Sequence[Entry], by: str, kept: Mapping[int, str]) -> Group:
        lengths = Counter[str]()
        for entry in entries:
            lengths[entry.stratum] += entry.length
        speakers = {speaker for entry in entries for speaker in entry.speakers} if by == "speaker" else ()
        name = min(map(self._people.__getitem__, speakers), default="") or min(entry.name for entry in entries)
        earlier = {kept[pk] for entry in entries for pk in entry.segments if pk in kept} if kept else ()
        split = min(earlier, key=SPLITS.index, default="")
        return Group(name, lengths.total(), max(sorted(lengths), key=lengths.__getitem__), split)

    def _stratum(self, part: Supervision) -> str:
        traits = {"gender": part.gender, "age": "" if part.age_min is None else str(part.age_min // 10)}
        return " ".join(traits[trait] for trait in self._balance)


def digest_of(entries: Sequence[Entry]) -> str:
    """Of checksums, spans, texts, speakers' names and splits, in no order and with no row's id."""
    return hashlib.sha256(b"".join(sorted(entry.digest + entry.split.encode() for entry in entries))).hexdigest()
