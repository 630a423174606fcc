from corpus.admin import changes, corpora, datasets, samples, segments, sessions, speakers, transcripts

__all__ = ["changes", "corpora", "datasets", "samples", "segments", "sessions", "speakers", "transcripts"]
