from corpus.models.alignments import Alignment, Draft, DraftBlock
from corpus.models.corpora import Corpus, Speaker
from corpus.models.datasets import Cut, Dataset
from corpus.models.reviews import Change, Sample
from corpus.models.segments import Segment
from corpus.models.sessions import MediaRoot, Recording, Session, Turn
from corpus.models.tallies import Revision, Tally

__all__ = [
    "Alignment",
    "Change",
    "Corpus",
    "Cut",
    "Dataset",
    "Draft",
    "DraftBlock",
    "MediaRoot",
    "Recording",
    "Revision",
    "Sample",
    "Segment",
    "Session",
    "Speaker",
    "Tally",
    "Turn",
]
