"""Digests that tell whether a step's inputs have changed."""

import hashlib
import json


def digest_of(*inputs: object) -> str:
    return hashlib.sha256(json.dumps(inputs, sort_keys=True).encode()).hexdigest()
