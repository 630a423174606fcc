"""One Speaker row for each person, across sessions."""

from dataclasses import asdict

from corpus.models import Corpus, Speaker
from corpus.services.history import keeping_edits
from corpus.transcripts.names import name_key
from corpus.transcripts.roster import Flag, Lookup, Member, Roster


def stored_roster(corpus: Corpus) -> Roster:
    return Roster([Member(**member) for member in corpus.roster])


def store_roster(corpus: Corpus, roster: Roster) -> None:
    corpus.roster = [asdict(member) for member in roster.members]
    corpus.save(update_fields=["roster"])


class Speakers:
    """A corpus's speakers by printed name. Use it within a transaction."""

    def __init__(self, corpus: Corpus) -> None:
        self._corpus = corpus
        rows = list(corpus.speakers.select_for_update(no_key=True).order_by("-id"))
        by_id = {row.pk: row for row in rows}
        self._by_alias = {name_key(alias): by_id[row.merged_into_id or row.pk] for row in rows for alias in row.aliases}
        self._by_source = {row.source_id: by_id[row.merged_into_id or row.pk] for row in rows if row.source_id}
        self._settled: set[str] = set()

    def named(self, name: str, lookup: Lookup) -> Speaker:
        """A printed name keeps its row for good, since consent and people's edits hang on that row."""
        key, member = name_key(name), lookup.member
        if key in self._settled:
            return self._by_alias[key]
        of_member = self._by_source.get(member.key) if member else None
        speaker = self._by_alias.get(key) or of_member or Speaker(corpus=self._corpus, name=name)
        if speaker.is_confirmed:
            pass  # A person has said who this is.
        elif member and (of_member is None or of_member is speaker):
            with keeping_edits(speaker, "source_id", "gender", "birth_year", "accent"):
                describe(speaker, member)
            self._by_source[member.key] = speaker
        elif member:
            speaker.flag, speaker.candidates = Flag.AMBIGUOUS, [str(member)]
        elif not speaker.pk or lookup.candidates or (lookup.flag and not speaker.source_id and not speaker.flag):
            speaker.flag, speaker.candidates = lookup.flag or "", [str(candidate) for candidate in lookup.candidates]
        if key not in self._by_alias:
            speaker.aliases.append(name)
        speaker.save()
        self._by_alias[key] = speaker
        self._settled.add(key)
        return speaker


def describe(speaker: Speaker, member: Member) -> None:
    """The roster fills what is empty, and overwrites nothing that a person may have set."""
    if not speaker.source_id and (not speaker.aliases or speaker.name in speaker.aliases):
        speaker.name = member.name
    speaker.source_id, speaker.flag, speaker.candidates = member.key, "", []
    speaker.gender = speaker.gender or member.gender
    speaker.birth_year = speaker.birth_year or member.birth_year
    speaker.accent = speaker.accent or member.accent
    speaker.attributes = member.attributes | speaker.attributes
