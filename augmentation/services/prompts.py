"""The prompts that ship, and finding the one for a language."""

from typing import Any

from django.db import connection

from augmentation.models import Prompt
from voxloom.speech.errors import VoxloomError
from voxloom.speech.languages import primary_code

_ELDERLY = (
    "Rewrite the sentence as a person aged 70 or more might say it aloud. Keep its subject, change its wording, "
    "and use {min_words} to {max_words} words. Older people are as varied as anyone: bring in no family, illness or "
    "nostalgia that the sentence lacks, and vary how your sentences begin."
)
_SHIPPED = {
    "": (f"{_ELDERLY} Write in the sentence's own language, and give nothing but the new sentence.", []),
    "en": (
        _ELDERLY,
        [
            "The train to the coast was delayed by two hours. => We sat two whole hours waiting for that coast train.",
            "please send the report before friday => Do let me have the report by Friday, would you?",
            "The river floods the lower fields every spring. => Come spring, those lower fields are under water.",
            "he opened the door and looked out into the dark street as if he expected somebody to be standing there"
            " => He stood at the door, peering out for someone.",
        ],
    ),
    "ko": (
        "주어진 문장을 70세 이상인 사람이 소리 내어 말할 법한 한국어 문장으로 바꿔 쓰세요. 주제는 그대로 두고 "
        "표현을 바꾸되, {min_words}~{max_words}어절로 쓰세요. 나이 든 사람도 저마다 다릅니다. 원문에 없는 가족, 질병, "
        "옛날 이야기를 덧붙이지 말고, 문장의 시작과 끝맺음을 다양하게 하세요.",
        [
            "바닷가로 가는 기차가 두 시간 지연되었습니다. => 바닷가 가는 기차를 꼬박 두 시간이나 기다렸지 뭐야.",
            "금요일까지 보고서를 보내 주세요. => 그 보고서 금요일 안에는 좀 보내 주시구려.",
            "봄마다 강이 넘쳐 아래쪽 밭이 잠긴다. => 봄만 되면 저 아래 밭은 늘 물에 잠겨요.",
        ],
    ),
}


def create_prompts(**signal: Any) -> None:
    """One that is already there is left as it was edited."""
    if Prompt._meta.db_table in connection.introspection.table_names():
        for language, (instructions, examples) in _SHIPPED.items():
            texts = {"instructions": instructions, "examples": "\n".join(examples)}
            Prompt.objects.get_or_create(name="elderly", language=language, defaults=texts)


def prompt_for(name: str, language: str) -> Prompt:
    fitting = Prompt.objects.filter(name=name, language__in=[language, primary_code(language), ""])
    if prompt := fitting.order_by("language").last():
        return prompt
    known = ", ".join(map(str, Prompt.objects.all()[:20]))
    raise VoxloomError(f"there is no prompt named {name!r} for {language!r}; add it in the admin. There are: {known}")
