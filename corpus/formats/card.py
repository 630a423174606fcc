"""A dataset card for the Hugging Face Hub."""

import html
import json
from collections.abc import Iterable, Mapping
from typing import Any

import regex

from voxloom.speech.cuts import DEV, TRAIN, one_line
from voxloom.speech.languages import primary_code

_HUB_LICENCE = regex.compile(r"cc0-1\.0|cc-by(-nc)?(-sa|-nd)?-4\.0|cc-by(-sa)?-3\.0|apache-2\.0|mit")


def hub_split(split: str) -> str:
    return "validation" if split == DEV else split or TRAIN


def dataset_card(about: Mapping[str, Any], splits: Mapping[str, Mapping[str, Any]]) -> str:
    """`about` is the export's description, and `splits` has each split's figures."""
    files = [{"split": hub_split(split), "path": f"data/{hub_split(split)}-*"} for split in splits]
    header = {
        "pretty_name": about["name"],
        "task_categories": ["automatic-speech-recognition"],
        "configs": [{"config_name": "default", "data_files": files}],
    }
    lines = [
        front_matter(header, [corpus["language"] for corpus in about["corpora"]], licence=about["licence"]),
        f"\n# {plain(about['name'])}\n",
        "| Split | Cuts | Hours | Speakers | Synthetic cuts |\n| --- | --- | --- | --- | --- |",
        *(
            f"| {hub_split(split)} | " + "{cuts:,} | {hours:.2f} | {speakers:,} | {synthetic:,} |".format_map(row)
            for split, row in splits.items()
        ),
        f"\n## Licence\n\n{plain(about['licence']) or 'None was recorded.'}",
        "\n## Provenance\n\n| Corpus | Language | Licence | Source |\n| --- | --- | --- | --- |",
        *(f"| {' | '.join(map(plain, corpus.values()))} |" for corpus in about["corpora"]),
        f"\nExported by Voxloom {about['voxloom']}.",
        *([f"The dataset's digest is `{about['digest']}`."] if "digest" in about else []),
        *(f"\n- {plain(note)}" for note in about["notes"]),
    ]
    return "\n".join(lines) + "\n"


def front_matter(header: Mapping[str, Any], languages: Iterable[str], *, licence: str) -> str:
    """JSON is YAML, and cannot be broken by what a name holds."""
    name = regex.sub(r"^cc0$", "cc0-1.0", "-".join(licence.lower().split()))
    known = name if _HUB_LICENCE.fullmatch(name) else "other" if name else "unknown"
    fields = {**header, "language": sorted(set(map(primary_code, languages))), "license": known}
    lines = (f"{key}: {json.dumps(value, ensure_ascii=False)}".replace("<", r"\u003c") for key, value in fields.items())
    return "\n".join(["---", *lines, "---"])


def plain(text: str) -> str:
    return regex.sub(r"([\\`*_\[\]|])", r"\\\1", html.escape(one_line(text), quote=False))
