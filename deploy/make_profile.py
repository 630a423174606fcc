"""Fit the default timing profile again: `python deploy/make_profile.py FOLDER`, with the three RTTM files there."""

import sys
from pathlib import Path

import msgspec

from corpus.formats.reading import Reading
from simulation.timing import SHIPPED
from simulation.timing.files import read_corpora
from simulation.timing.measuring import Timing
from simulation.timing.profile import fit_profile

FILES = {"AMI": "ami-dev-test.rttm", "PriMock57": "primock57.rttm", "VoxConverse": "voxconverse-dev.rttm"}
CREDIT = (
    "Figures derived from three corpora, each CC BY 4.0. AMI dev and test: Carletta et al. 2006, with the turns of "
    "Landini et al. (BUTSpeechFIT/AMI-diarization-setup). PriMock57: Papadopoulos Korfiatis et al. 2022, "
    "Babylon Health. VoxConverse dev: Chung, Huh, Nagrani, Afouras and Zisserman 2020, who offer it for "
    "research purposes."
)


def main() -> None:
    timings = {name: Timing() for name in FILES}
    for name, file in FILES.items():
        (recordings,) = read_corpora([Path(sys.argv[1], file)], Reading(Path())).values()
        for spoken in recordings.values():
            timings[name].add(spoken)
    profile = msgspec.json.encode(fit_profile(timings, credit=CREDIT))
    SHIPPED.write_bytes(profile + b"\n")


if __name__ == "__main__":
    main()
