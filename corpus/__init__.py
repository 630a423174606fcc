"""Speakers, sessions, transcripts, alignment and segments."""
