"""Paraphrases: from those stored, or else from the model, and then stored."""

import functools
from collections.abc import Sequence
from dataclasses import asdict

from django.db.models import Q, Sum

from augmentation.defaults import llm_for
from augmentation.models import Paraphrase, Reply
from augmentation.options import AugmentOptions
from augmentation.paraphrase.asking import ask
from augmentation.paraphrase.checks import unquoted
from augmentation.paraphrase.interface import Writer
from augmentation.services.prompts import prompt_for
from corpus.services.digests import digest_of
from voxloom.jobs.progress import Progress
from voxloom.speech.recognisers import Hardware, recogniser_identity

_LONGEST = 2000


class Paraphraser:
    def __init__(self, options: AugmentOptions, language: str, progress: Progress) -> None:
        self._options, self._progress = options, progress
        self.llm, self.brief = llm_for(language, options.llm), prompt_for(options.prompt, language).brief
        model = self.llm if options.llm_url else recogniser_identity(self.llm)
        self._identity = digest_of(model, asdict(self.brief), options.seed)
        self._unanswered: set[int] = set()

    def of(self, takes: Sequence[tuple[str, int]]) -> list[Paraphrase]:
        """For each sentence and take."""
        keys = [digest_of(self._identity, *take) for take in takes]
        stored = Paraphrase.objects.filter(key__any=keys)
        known = set(stored.values_list("key", flat=True))
        if wanted := {key: sentence for key, (sentence, _) in zip(keys, takes, strict=True) if key not in known}:
            self._ask(wanted)
        found = {paraphrase.key: paraphrase for paraphrase in stored}
        self._unanswered.update(row.pk for row in found.values() if row.fault)
        return [found[key] for key in keys]

    def forget_unanswered(self) -> None:
        """So that a service that was silent, cut off or refusing is asked again once it is put right."""
        Paraphrase.objects.filter(pk__any=self._unanswered).delete()

    def spent(self) -> tuple[int, int]:
        """The tokens in and out of the whole command, with all its steps."""
        top = self._progress.run
        while top.parent:
            top = top.parent
        replies = Reply.objects.filter(Q(run=top) | Q(run__parent=top) | Q(run__parent__parent=top))
        sums = replies.aggregate(sent=Sum("tokens_in", default=0), written=Sum("tokens_out", default=0))
        return sums["sent"], sums["written"]

    def _ask(self, wanted: dict[str, str]) -> None:
        budget = self._options.budget
        for answer, given_up in ask(self._writer, wanted, tokens_left=budget and budget - sum(self.spent())):
            with self._progress.commit():
                reply = Reply.objects.create(
                    llm=self.llm,
                    prompt={"name": self._options.prompt, **asdict(self.brief)},
                    text=answer.raw,
                    tokens_in=answer.tokens_in,
                    tokens_out=answer.tokens_out,
                    run=self._progress.run,
                )
                rows = [{"key": key, "text": unquoted(text)[:_LONGEST]} for key, text in answer.texts.items()]
                rows += [{"key": key, "fault": answer.fault} for key in given_up]
                new = [Paraphrase(reply=reply, sentence=wanted[row["key"]], **row) for row in rows]
                Paraphrase.objects.bulk_create(new, ignore_conflicts=True)

    @functools.cached_property
    def _writer(self) -> Writer:
        options = self._options
        if options.llm_url:
            from augmentation.endpoints import Endpoint
            from augmentation.paraphrase.endpoint import EndpointWriter

            endpoint = Endpoint(options.llm_url, key_name="VOXLOOM_LLM_KEY", timeout_s=options.timeout)
            return EndpointWriter(endpoint, self.llm, self.brief, concurrency=options.concurrency)
        from augmentation.paraphrase.local import LocalWriter

        return LocalWriter(self.llm, self.brief, Hardware(options.device))
