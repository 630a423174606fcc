"""The cuts that a dataset's recipe selects, before they are split."""

import itertools
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import IO, Any

from django.db import transaction
from django.db.models import Count
from msgspec.structs import replace

from corpus.alignment.scores import Reason
from corpus.datasets.pool import Pool
from corpus.datasets.texts import TextRules
from corpus.datasets.windows import cut_windows
from corpus.models import Alignment, Corpus, Recording, Segment, Speaker
from corpus.models.segments import SegmentQuerySet
from corpus.options import DatasetOptions
from corpus.services.cuts import frozen_cuts, segment_cuts
from corpus.services.leaks import add_sources, identities
from corpus.services.naming import corpora_of, corpus_named, dataset_named
from voxloom.jobs.progress import Progress
from voxloom.speech.cuts import DEV, TEST, TRAIN, Cut
from voxloom.speech.errors import VoxloomError
from voxloom.speech.spans import Span, to_samples

_STEP = 1000


@dataclass(frozen=True, slots=True)
class Made:
    """Cuts that a job made for a dataset, each with its split."""

    cuts: Iterable[Cut] = ()
    corpora: Sequence[Corpus] = ()
    recipe: Mapping[str, Any] = field(default_factory=dict)
    """The job's kind, as `job`, and its options."""
    notes: Sequence[str] = ()


class Selection:
    def __init__(self, options: DatasetOptions, made: Made) -> None:
        self._options, self._made = options, made
        self._named = [corpus_named(name) for name in options.corpus]
        self._included = [dataset_named(name) for name in options.include]
        self.splits_from = dataset_named(options.splits_from) if options.splits_from else None
        self._left_out = Counter[str]()
        self.corpora = {*self._named, *(corpus for dataset in self._included for corpus in corpora_of(dataset))}
        self.corpora.update(made.corpora)
        self.recipe = made.recipe or options.model_dump(mode="json", exclude={"name", "dry_run"}) | {
            "include": list(map(str, self._included)),
            "splits_from": self.splits_from and str(self.splits_from),
        }
        self.rules = TextRules(options.rule)
        self.notes = [*(options.cautions() if self._named else ()), *made.notes]
        self.source_speakers = set[int]()
        """Of the segments that the selected ones were derived from."""
        for name in {*options.speaker, *options.not_speaker}:
            speakers = Speaker.objects.filter(corpus__in=self._named)
            if not (speakers.filter(name=name) | speakers.filter(source_id=name)).exists():
                raise VoxloomError(f"no speaker of {', '.join(options.corpus)} has the name or id {name!r}; check it")

    def gather(self, spool: IO[bytes], progress: Progress) -> Pool:
        sessions = Recording.objects.filter(corpus__in=self.corpora, session__isnull=False).order_by()
        pool = Pool(
            spool,
            people=identities(),
            sessions=dict(sessions.values_list("pk", "session")),
            balance=self._options.balance,
        )
        segments, count = self._segments()
        progress.begin("Reading the segments", count + sum(dataset.report["cuts"] for dataset in self._included))
        with transaction.atomic():
            for number, cut in enumerate(itertools.chain(self._frozen(), self._fresh(segments), self._made.cuts), 1):
                if (text := cut.text) or self._options.benchmark:
                    pool.add(cut, text)
                else:
                    self._left_out["they have no words"] += 1
                if not number % _STEP:
                    progress.advance(_STEP)
        self._left_out["they repeat another"] = pool.repeats
        self.notes += [f"Left out because {cause}: {count:,}." for cause, count in self._left_out.items() if count]
        if self._options.benchmark and self.rules.refused:
            raise VoxloomError(
                f"a benchmark is frozen whole, and the rules drop {self.rules.refused:,} segments; remove them"
            )
        if not pool.entries:
            raise VoxloomError(" ".join(["no usable segment passes the filters and rules; loosen them.", *self.notes]))
        self.source_speakers = add_sources(pool)
        return pool

    def _segments(self) -> tuple[SegmentQuerySet, int]:
        options = self._options
        chosen: SegmentQuerySet = options.narrow(Segment.objects.filter(corpus__in=self._named))
        usable = chosen.usable().filter(verdict=Segment.Verdict.ACCEPTED) if options.accepted_only else chosen.usable()
        given = Counter(dict(usable.order_by().values_list("source_split").annotate(Count("pk"))))
        if options.benchmark:
            self._left_out["they were rejected or lack consent"] = chosen.current().count() - given.total()
            if count := given[TRAIN] + given[DEV]:
                self.notes.append(f"The source has {count:,} in train or dev; --source-split test leaves them out.")
        elif options.split_by != "source" and (count := given[DEV] + given[TEST]):
            self.notes.append(f"The source has {count:,} in dev or test; --split-by source keeps its splits.")
        elif options.split_by == "source" and set(given) == {""}:
            raise VoxloomError("the source gave these segments no splits; leave out --split-by source")
        return usable, given.total()

    def _frozen(self) -> Iterator[Cut]:
        for dataset in self._included:
            self._left_out["a speaker no longer consents"] += dataset.report["cuts"] - dataset.cuts.usable().count()
            yield from self.rules.apply(frozen_cuts(dataset.cuts.usable()))

    def _fresh(self, segments: SegmentQuerySet) -> Iterator[Cut]:
        options = self._options
        keeps_splits = options.split_by == "source" and not options.benchmark
        cuts = self.rules.apply(segment_cuts(segments, with_splits=keeps_splits))
        for cut in self._windows(cuts) if options.windows else cuts:
            if keeps_splits and not cut.split:
                self._left_out["the source gave them no split"] += 1
            else:
                yield replace(cut, split=TEST) if options.benchmark else cut

    def _windows(self, cuts: Iterable[Cut]) -> Iterator[Cut]:
        longest = to_samples(self._options.window_seconds)
        for _, grouped in itertools.groupby(cuts, key=lambda cut: (cut.conversation, cut.tracks[0].source.checksum)):
            own = list(grouped)
            left = len(own)
            for window in cut_windows(own, _barriers(own), longest=longest):
                left -= len(window.supervisions)
                if window.length <= longest or self._options.benchmark:
                    yield window
                else:
                    self._left_out["they are in speech that runs on for longer than a window"] += len(
                        window.supervisions
                    )
            self._left_out["they overlap speech that is not selected"] += left


def _barriers(cuts: Sequence[Cut]) -> list[Span]:
    """The conversation's speech that is in none of `cuts`: other segments, and what the transcript lacks."""
    source = cuts[0].tracks[0].source
    if len(cuts) == 1 and cuts[0].length == source.length:
        return []
    channels = Recording.objects.filter(corpus__recordings=source.recording_id, name=source.name)
    others = Segment.objects.current().filter(recording__in=channels)
    others = others.exclude(pk__any=[cut.supervisions[0].segment_id for cut in cuts])
    losses = Alignment.objects.filter(is_current=True, session__recordings=source.recording_id).values_list(
        "losses", flat=True
    )
    # A loss's edges are the draft's, and may reach a little into a segment. So only the gaps are barred.
    gaps = [Span(one.offset + one.length, other.offset) for one, other in itertools.pairwise(cuts)]
    lost = [
        Span(*loss["span"])
        for loss in losses.first() or ()
        if loss["recording"] == source.recording_id and loss["span"] and loss["reason"] != Reason.CURATED
    ]
    barred = [gap for gap in gaps if gap.length > 0 and any(s.start < gap.end and gap.start < s.end for s in lost)]
    return [*barred, *(Span(*span) for span in others.values_list("start", "end"))]
