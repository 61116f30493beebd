"""What `diagnose` says of good and bad runs on n50: python -m benchmarks.verdicts --yardstick DIR"""

import time
from pathlib import Path
from typing import Any
from unittest.mock import patch

import argsample
from argsample.analysis.convergence import assess
from benchmarks.cases import yardstick_case
from benchmarks.harness import Arguments, print_header, print_row, run_each, verdict
from benchmarks.pairs import score_pairs

RUNS: dict[str, dict[str, Any]] = {
    "five-rounds": {"burn_in": 0, "thin": 1, "draws": 10},
    "level-0": {"burn_in": 100, "thin": 4},
    "default": {},
}


def main() -> None:
    arguments = Arguments(__doc__, RUNS, seeds=[1])
    arguments.add_argument("--yardstick", type=Path, required=True, help="the folder of yardstick.py")
    arguments.add_argument("--work", type=Path, default=Path("build/benchmarks"))
    options = arguments.read()

    def run(name: str) -> None:
        for seed in options.seeds:
            case = yardstick_case(options.yardstick, "n50", seed, options.scale, options.work)
            settings = case.told | {"seed": seed, "threads": 1} | RUNS[name] | options.sampler
            began = time.process_time()
            if name == "level-0":
                with patch("argsample.mcmc.rounds.draw_levels", return_value=[0]):
                    posterior = argsample.sample(case.folder / "data.vcf", **settings)
            else:
                posterior = argsample.sample(case.folder / "data.vcf", **settings)
            seconds, found = time.process_time() - began, assess(posterior.trace)
            score = score_pairs(case.truth, posterior)
            figures = found.worst_rhat, found.least_ess, score.log_crps, score.cover90
            print_row(name, seed, seconds, verdict(posterior), *figures)

    print_header("run", "seed", "CPU s", "verdict", "R-hat", "ESS", "log_crps", "cover90")
    run_each(options.names, run)


if __name__ == "__main__":
    main()
