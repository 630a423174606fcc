from corpus.models.alignments import Alignment, Draft, DraftBlock
from corpus.models.corpora import Corpus, Speaker
from corpus.models.segments import Segment
from corpus.models.sessions import MediaRoot, Recording, Session, Turn

__all__ = [
    "Alignment",
    "Corpus",
    "Draft",
    "DraftBlock",
    "MediaRoot",
    "Recording",
    "Segment",
    "Session",
    "Speaker",
    "Turn",
]
