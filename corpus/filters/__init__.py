"""The filters of each list. The admin, the API and `voxloom dataset` all use these."""

from corpus.filters.records import (
    AlignmentFilter,
    ChangeFilter,
    CorpusFilter,
    CutFilter,
    DatasetFilter,
    RecordingFilter,
    SessionFilter,
    SpeakerFilter,
    TurnFilter,
)
from corpus.filters.segments import STATUSES, SegmentChoice, SegmentFilter
from corpus.filters.terms import CORPORA, Age, Seconds, Split

__all__ = [
    "CORPORA",
    "STATUSES",
    "Age",
    "AlignmentFilter",
    "ChangeFilter",
    "CorpusFilter",
    "CutFilter",
    "DatasetFilter",
    "RecordingFilter",
    "Seconds",
    "SegmentChoice",
    "SegmentFilter",
    "SessionFilter",
    "SpeakerFilter",
    "Split",
    "TurnFilter",
]
