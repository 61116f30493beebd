"""Calibration in the design of Brandt et al. 2022: python -m benchmarks.validation [NAME ...]

Each case changes the base case (8 haplotypes, N 1e4, both rates 2e-8) in one way. Replicate i has the seed
SEEDS[0] + i. The peers run on the first replicates of `base`. Tables and pictures go to WORK/validation.
"""

import sys
import tempfile
import time
from argparse import Namespace
from functools import partial
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import msprime
import numpy as np
import tskit

import argsample
from argsample.validation.design import RATE, make_design
from argsample.validation.quantities import Probes, allele_ages, measure, score_values
from argsample.validation.results import Validation
from argsample.validation.scores import score
from argsample.validation.simulation import simulate_truth
from benchmarks import peers
from benchmarks.harness import Arguments, print_header, print_row, run_each, timed

# Each island has half the base case's size and gets one migrant in two generations.
ISLANDS = msprime.Demography.island_model([5000, 5000], 1e-4).to_demes()
BASE_REPLICATES, REPLICATES = 20, 3
CASES: dict[str, dict[str, Any]] = {
    "base": {"length": 1_000_000, "replicates": BASE_REPLICATES},
    "smc-prime": {"length": 1_000_000, "model": "smc-prime"},
    "n4": {"length": 1_000_000, "haplotypes": 4},
    "n16": {"length": 400_000, "haplotypes": 16},
    "n32": {"length": 200_000, "haplotypes": 32},
    "n80": {"length": 100_000, "haplotypes": 80},
    "n200": {"length": 100_000, "haplotypes": 200, "time_limit": 20},
    "mu-over-r-0.1": {"length": 500_000, "mutation_rate": RATE / 10},
    "mu-over-r-10": {"length": 1_000_000, "recombination_rate": RATE / 10},
    "two-populations": {"length": 500_000, "demography": ISLANDS},
    "gene-conversion": {"length": 500_000, "gene_conversion_rate": RATE},
    "allele-ages": {"length": 300_000, "haplotypes": 20, "ancestral": "AA"},
}
COLUMNS = ("case", "program", "replicates", "converged", "CPU s each", "quantity", "log_crps", "log_mse")


def report(case: str, program: str, found: Validation, seconds: float, options: Namespace) -> None:
    count, table = len(found.replicates), found.table
    run = (case, program, count, sum(found.converged) if found.converged else "", seconds / count)
    for row in range(len(table)):
        figures = [
            f"{table[name][row]:{form}}"
            + (f" ± {table[f'{name}_se'][row]:{form.lstrip('+')}}" if count > 1 else "")
            for name, form in (("cover50", ".3f"), ("cover90", ".3f"), ("bias", "+.1%"))
        ]
        print_row(*run, *(table[name][row] for name in COLUMNS[-3:]), *figures)
    found.write(options.work / "validation" / f"{case}-{program.replace(' ', '-')}")


def run_case(name: str, options: Namespace) -> None:
    case = {"replicates": REPLICATES, "threads": 1} | CASES[name] | options.sampler
    case |= {
        "length": round(case["length"] * options.scale),
        "replicates": options.replicates or case["replicates"],
    }
    began = time.process_time()
    found = argsample.validate(seed=options.seeds[0], **case)
    seconds = time.process_time() - began
    report(name, "argsample", found, seconds, options)
    if name == "base":
        beside_peers(found, seconds / len(found.replicates), case["length"], options)
    if name == "allele-ages" and options.tsdate_python:
        beside_tsdate(case, options)


def beside_peers(own: Validation, seconds_each: float, length: int, options: Namespace) -> None:
    runners = {}
    if options.singer:
        runners["SINGER"] = partial(peers.singer, options.singer, draws=options.singer_draws)
    if options.argweaver:
        runners["ARGweaver"] = partial(
            peers.argweaver, options.argweaver, iterations=options.argweaver_iterations
        )
    design, count = make_design(length=length), min(options.peer_replicates, len(own.replicates))
    if runners:
        same_data = Validation(own.replicates[:count], own.converged[:count])
        report("base-peers", "argsample", same_data, seconds_each * count, options)
    for program, runner in runners.items():
        scores, seconds = [], 0.0
        for index in range(count):
            truth = simulate_truth(design, options.seeds[0] + index)
            run, probes = runner(peers.case_of(design, truth, options.work)), Probes.of(truth)
            scores.append(score_values(measure(truth, probes), run.after_burn_in(probes)))
            seconds += run.seconds[-1]
        report("base-peers", program, Validation(scores), seconds, options)


def beside_tsdate(case: dict[str, Any], options: Namespace) -> None:
    """Both programs get the ancestral alleles. tsdate's ages are points: compare log_mse."""
    scores, seconds = [], 0.0
    for index in range(case["replicates"]):
        truth = argsample.simulate(
            haplotypes=case["haplotypes"], length=case["length"], seed=options.seeds[0] + index
        )
        with tempfile.TemporaryDirectory() as folder:
            paths = Path(folder, "truth.trees"), Path(folder, "dated.trees")
            truth.dump(paths[0])
            seconds += timed(
                options.tsdate_python, Path(__file__).with_name("tsdate_ages.py"), paths[0], RATE, paths[1]
            ).cpu
            dated = tskit.load(paths[1])
        probes = Probes.of(truth)
        classes = {"singleton_age": probes.singletons, "common_allele_age": probes.common}
        scores.append(
            {
                name: score(allele_ages(truth, at), allele_ages(dated, at)[np.newaxis])
                for name, at in classes.items()
            }
        )
    report("allele-ages", "tsinfer and tsdate", Validation(scores), seconds, options)


def main() -> None:
    arguments = Arguments(__doc__, CASES, seeds=[1])
    arguments.add_argument(
        "--replicates", type=int, help=f"default: {BASE_REPLICATES} of base, else {REPLICATES}"
    )
    arguments.add_argument("--peer-replicates", type=int, default=1)
    arguments.add_argument("--tsdate-python", type=Path, help="an interpreter that has tsinfer and tsdate")
    peers.add_arguments(arguments)
    options = arguments.read()
    if options.tsdate_python is None and find_spec("tsinfer") and find_spec("tsdate"):
        options.tsdate_python = sys.executable
    print_header(*COLUMNS, "cover50", "cover90", "bias")
    run_each(options.names, partial(run_case, options=options))


if __name__ == "__main__":
    main()
