"""Time and peak memory of each analysis: python -m benchmarks.summaries [--megabases 50] [NAME ...]

The posterior is one simulation of 50 haplotypes, read from disk once for each of 100 draws.
Each analysis runs in a process of its own, and its time includes its imports and writing its output.
"""

import argparse
import multiprocessing
import resource
import sys
import tempfile
import time
from functools import partial
from pathlib import Path

import msprime
import tskit

from argsample import analysis
from tests.analysis.simulated import POPULATIONS, RATE, ancestry, make_result, make_trace, posterior_of

DRAWS = 100
MEGABASE = 1_000_000


def printed(function, **options):
    return lambda posterior, out: analysis.write_file(
        out, getattr(analysis, function)(posterior, **options).lines()
    )


ANALYSES = {
    "diagnose": lambda posterior, out: analysis.diagnose(posterior),
    "tmrca": printed("track"),
    "rth-of-a-population": printed("track", statistic="rth", population=POPULATIONS[0]),
    "pair-times": printed("pair_times"),
    "pair-times-focal": printed("pair_times", by="haplotype", focal="s0_1"),
    "pair-times-all-haplotypes": printed("pair_times", by="haplotype"),
    "allele-ages": printed("allele_ages"),
    "coalescence-rates": printed("coalescence_rates"),
    "recombination": printed("recombination_rates"),
    "report": lambda posterior, out: analysis.write_report(posterior, out),
    "vcf": lambda posterior, out: analysis.write_file(out, analysis.vcf_lines(posterior)),
    "clues-100-kb": lambda posterior, out: analysis.export_clues(posterior, out, region="2:1-100000"),
    "newick-one-draw": lambda posterior, out: analysis.write_file(
        out, analysis.newick_lines(posterior, draws=[0])
    ),
    "smc-one-draw": lambda posterior, out: analysis.export_smc(posterior, out, draws=[0]),
}


def simulate(path, megabases):
    """Copies of one megabase side by side, which cost the analyses as much as a longer simulation."""
    tile = msprime.sim_mutations(ancestry(1, 0, MEGABASE, diploids=(12, 13)), RATE, random_seed=1).rtrim()
    ts = tile.concatenate(*[tile] * (megabases - 1)).simplify() if megabases > 1 else tile
    ts.dump(path)
    print(f"{DRAWS} draws of {ts.num_samples} haplotypes, {ts.num_trees} trees, {ts.num_sites} sites")


def measure(name, path):
    load = partial(tskit.load, path)
    end = int(load().sequence_length)
    alleles = [tuple(sorted(site.alleles)) for site in load().sites()]
    trace = make_trace(rounds=600, probes=100, burn_in=100, end=end)
    posterior = posterior_of(make_result([load] * DRAWS, start=0, end=end, alleles=alleles, trace=trace))
    began = time.perf_counter()
    ANALYSES[name](posterior, path.with_name(name))
    seconds = time.perf_counter() - began
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    print(f"{name:28}{seconds:7.2f} s{peak / 1e6:7.0f} MB", flush=True)


def in_new_process(function, *arguments):
    process = multiprocessing.get_context("spawn").Process(target=function, args=arguments)
    process.start()
    process.join()
    if process.exitcode:
        raise SystemExit(process.exitcode)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", help=", ".join(ANALYSES))
    parser.add_argument("--megabases", type=int, default=1)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "draw.trees"
        in_new_process(simulate, path, options.megabases)
        for name in options.names or ANALYSES:
            in_new_process(measure, name, path)


if __name__ == "__main__":
    main()
