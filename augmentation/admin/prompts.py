from typing import Any

from django.contrib import admin
from django.http import HttpRequest

from augmentation.filters import ReplyFilter
from augmentation.models import Prompt, Reply
from corpus.admin.pages import CorpusRecordAdmin, table
from voxloom.jobs.filtering import NameFilter
from voxloom.jobs.records import RecordAdmin


@admin.register(Prompt)
class PromptAdmin(RecordAdmin):
    list_display = ("name", "language", "min_words", "max_words")
    filters = NameFilter
    fields = editable = ("name", "language", "instructions", "examples", "min_words", "max_words")
    paragraphs = ("instructions", "examples")

    def has_add_permission(self, request: HttpRequest) -> bool:
        return request.user.has_perm("augmentation.add_prompt")


@admin.register(Reply)
class ReplyAdmin(CorpusRecordAdmin):
    list_display = ("__str__", "llm", "tokens_in", "tokens_out", "run_id", "created_at")
    sortable_by = ()
    filters = ReplyFilter
    fields = ("llm", "sentences", "text", "prompt", "tokens_in", "tokens_out", "run", "created_at")

    @admin.display(description="sentences")
    def sentences(self, reply: Any) -> str:
        return table([("Sentence", "Paraphrase", "Fault"), *reply.paraphrases.values_list("sentence", "text", "fault")])
