"""Language codes."""

from voxloom.speech.errors import VoxloomError


def standard_code(code: str) -> str:
    """The BCP 47 form of a code: `SK` and `slk` give `sk`, and `pt_br` gives `pt-BR`."""
    import langcodes

    tag = code.strip().replace("_", "-")
    if not langcodes.tag_is_valid(tag) or langcodes.get(tag).language is None:
        raise VoxloomError(f"{code!r} is an unknown language code; give an ISO 639 code such as en, sk or ko")
    return langcodes.standardize_tag(tag)


def primary_code(code: str) -> str:
    """The language without its script or region."""
    return code.partition("-")[0]


def is_scored_by_character(code: str) -> bool:
    """Its writers do not space words, or do not agree on how."""
    return primary_code(code) in {"bo", "cmn", "ja", "km", "ko", "lo", "my", "th", "yue", "zh"}


def whisper_language(code: str) -> str:
    return {"cmn": "zh", "fil": "tl", "jv": "jw", "nb": "no"}.get(primary := primary_code(code), primary)
