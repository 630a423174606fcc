"""Recognisers: batches of short clips in, words out. No engine is imported until it is loaded."""

from voxloom.speech.recognisers.interface import Hardware, Recogniser, Word
from voxloom.speech.recognisers.loading import default_recogniser, load_recogniser, recogniser_identity

__all__ = ["Hardware", "Recogniser", "Word", "default_recogniser", "load_recogniser", "recogniser_identity"]
