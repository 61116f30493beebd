"""The statistical tests, longer and sharper: python -m benchmarks.calibration [--scale 10] [WORD ...]

Each line gives a case's largest error, in standard errors: as it stands, and with an error planted.
The status is 1 unless every case is under the limit in the first column and over it in the second.
"""

import argparse
import sys
import time

from tests.exactness.scores import LIMIT
from tests.exactness.test_calibration import CASES


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("words", nargs="*", help="run only the cases whose names hold one of these")
    parser.add_argument("--scale", type=int, default=10, help="times the length that the tests use")
    parser.add_argument("--seed", type=int, default=2)
    options = parser.parse_args()
    names = [name for name in CASES if any(word in name for word in options.words or [""])]
    if not names:
        parser.error(f"no case matches. There are: {'; '.join(CASES)}")
    print(f"{'case':40}{'honest':>8}{'planted':>9}{'CPU s':>8}   (limit {LIMIT})")
    failures = 0
    for name in names:
        began = time.process_time()
        honest, planted = CASES[name].scores(options.seed, options.scale)
        passed = honest < LIMIT < planted
        failures += not passed
        figures = f"{honest:8.1f}{planted:9.1f}{time.process_time() - began:8.1f}"
        print(f"{name:40}{figures}{'' if passed else '   FAILED'}", flush=True)
    return int(failures > 0)


if __name__ == "__main__":
    sys.exit(main())
