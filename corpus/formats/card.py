"""A dataset card for the Hugging Face Hub."""

import html
import json
from collections.abc import Mapping
from typing import Any

import regex

from corpus.formats.shards import hub_split
from voxloom.speech.cuts import one_line
from voxloom.speech.languages import primary_code

_HUB_LICENCE = regex.compile(r"cc0-1\.0|cc-by(-nc)?(-sa|-nd)?-4\.0|cc-by(-sa)?-3\.0|apache-2\.0|mit")


def dataset_card(about: Mapping[str, Any], splits: Mapping[str, Mapping[str, Any]]) -> str:
    """`about` is the export's description, and `splits` has each split's figures."""
    licence = regex.sub(r"^cc0$", "cc0-1.0", "-".join(about["licence"].lower().split()))
    files = [{"split": hub_split(split), "path": f"data/{hub_split(split)}-*"} for split in splits]
    header = {
        "pretty_name": about["name"],
        "language": sorted({primary_code(corpus["language"]) for corpus in about["corpora"]}),
        "license": licence if _HUB_LICENCE.fullmatch(licence) else "other" if licence else "unknown",
        "task_categories": ["automatic-speech-recognition"],
        "configs": [{"config_name": "default", "data_files": files}],
    }
    lines = [
        "---",
        # JSON is YAML, and cannot be broken by what a name holds.
        *(f"{key}: {json.dumps(value, ensure_ascii=False).replace('<', r'\u003c')}" for key, value in header.items()),
        "---",
        f"\n# {_plain(about['name'])}\n",
        "| Split | Cuts | Hours | Speakers | Synthetic cuts |\n| --- | --- | --- | --- | --- |",
        *(
            f"| {hub_split(split)} | " + "{cuts:,} | {hours:.2f} | {speakers:,} | {synthetic:,} |".format_map(row)
            for split, row in splits.items()
        ),
        f"\n## Licence\n\n{_plain(about['licence']) or 'None was recorded.'}",
        "\n## Provenance\n\n| Corpus | Language | Licence | Source |\n| --- | --- | --- | --- |",
        *(f"| {' | '.join(map(_plain, corpus.values()))} |" for corpus in about["corpora"]),
        f"\nExported by Voxloom {about['voxloom']}.",
        *([f"The dataset's digest is `{about['digest']}`."] if "digest" in about else []),
        *(f"\n- {_plain(note)}" for note in about["notes"]),
    ]
    return "\n".join(lines) + "\n"


def _plain(text: str) -> str:
    return regex.sub(r"([\\`*_\[\]|])", r"\\\1", html.escape(one_line(text), quote=False))
