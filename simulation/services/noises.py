"""Background noise from a user's folder."""

from pathlib import Path

import numpy as np

from corpus.models import Corpus
from corpus.option_types import boundary
from corpus.reading.walking import MEDIA, files_under
from corpus.services.audio import open_audio
from corpus.services.digests import digest_of
from corpus.services.recordings import media_root_for, take_in_recording
from simulation.conversations.windows import Noise
from voxloom.jobs.progress import Progress
from voxloom.speech.cuts import DEV, TEST, TRAIN
from voxloom.speech.errors import BadFileError
from voxloom.speech.spans import Span, to_samples

# No stretch of noise that was trained on is heard in a test.
_PORTIONS = {TRAIN: (0, 0.7), DEV: (0.7, 0.85), TEST: (0.85, 1)}
_SHORTEST, _MEASURED, _SILENCE_DB = to_samples(2), to_samples(300), -80


def take_in_noise(
    folder: Path, language: str, progress: Progress, *, is_from_web: bool
) -> tuple[Corpus, dict[str, list[Noise]], list[BadFileError]]:
    """The corpus that holds its recordings, the noises for each split, and the files that could not be used."""
    problems, noises = list[BadFileError](), {split: list[Noise]() for split in _PORTIONS}
    files = [Path(file) for file in files_under(folder, boundary(is_from_web=is_from_web), problems)]
    if not (files := sorted(file for file in files if file.suffix.lower() in MEDIA)):
        raise BadFileError(folder, "this is no folder with audio in it; name a folder of noise")
    name = f"noise-{folder.name[:60]}-{digest_of(str(folder))[:6]}"
    corpus, _ = Corpus.objects.get_or_create(name=name, defaults={"language": language, "source": str(folder)})
    progress.begin(f"Measuring {len(files):,} noises", len(files))
    root = media_root_for(folder)
    for file in files:
        try:
            source = take_in_recording(corpus, root, file, progress).source
            with open_audio(source) as pcm:
                if pcm.length < _SHORTEST:
                    raise BadFileError(file, "it lasts under 2 s, which is too short for a background; remove it")
                for split, (first, last) in _PORTIONS.items():
                    span = Span(round(first * pcm.length), round(last * pcm.length))
                    audio = pcm.read(Span(span.start, min(span.end, span.start + _MEASURED)))
                    if (level := 10 * float(np.log10(np.mean(audio**2) + 1e-12))) > _SILENCE_DB:
                        noises[split].append(Noise(source, span, round(level, 2)))
        except BadFileError as problem:
            problems.append(problem)
        progress.advance()
    if not noises[TRAIN]:
        raise problems[0] if problems else BadFileError(folder, "its audio is silent; name a folder of noise")
    return corpus, noises, problems
