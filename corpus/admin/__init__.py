from corpus.admin import corpora, segments, sessions

__all__ = ["corpora", "segments", "sessions"]
