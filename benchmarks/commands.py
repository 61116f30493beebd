"""CPU seconds of every command and its public function, and of reading every input format.

A command's time is its whole process's. A function's leaves out imports, and includes writing its output.
Runs take one thread and keep 100 draws, one from each round. Formats are read by `inspect`.
"""

import argparse
import gzip
import logging
import sys
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import cyvcf2
import tszip

import argsample
from argsample.cli.summarize import TRACKS
from benchmarks.harness import flags, print_header, print_row, timed

SIZES = {"small": (8, 50_000), "large": (50, 1_000_000)}  # haplotypes and bases
RATES = {"mutation_rate": 2e-8, "recombination_rate": 2e-8}
SCHEDULE = {"burn_in": 2, "thin": 1, "threads": 1, "seed": 1}
CLUES_BASES = 100_000
FILES = {
    "vcf": "data.vcf",
    "vcf.gz": "data.vcf.gz",
    "bcf": "data.bcf",
    "fasta": "data.fasta",
    "sites": "data.sites",
    "trees": "truth.trees",
    "tsz": "truth.tsz",
}
SUMMARIES = {
    "pair-times": "pair_times",
    "allele-ages": "allele_ages",
    "coalescence-rates": "coalescence_rates",
    "population-size": "population_sizes",
    "recombination": "recombination_rates",
}


@dataclass(frozen=True)
class Task:
    words: list[Any] | None  # of the command, if there is one
    call: Callable[[], Any] | None


def write_formats(folder: Path, truth: Any) -> None:
    """Beside the VCF and the tree sequence that `simulate` wrote."""
    (folder / FILES["vcf.gz"]).write_bytes(gzip.compress((folder / FILES["vcf"]).read_bytes(), 1))
    reader = cyvcf2.VCF(str(folder / FILES["vcf"]))
    writer = cyvcf2.Writer(str(folder / FILES["bcf"]), reader, mode="wb")
    for record in reader:
        writer.write_record(record)
    writer.close()
    tszip.compress(truth, folder / FILES["tsz"])
    names, length = [f"h{node}" for node in truth.samples()], int(truth.sequence_length) - 1
    rows = ["\t".join(["NAMES", *names]), f"REGION\t1\t1\t{length}"]
    rows += [f"{site.position:.0f}\t{''.join(site.states())}" for site in truth.variants()]
    argsample.write_file(folder / FILES["sites"], rows)
    sequences = truth.trim().alignments(reference_sequence="A" * length)
    argsample.write_file(folder / FILES["fasta"], map(">{}\n{}".format, names, sequences))


def make_tasks(folder: Path, haplotypes: int, length: int, draws: int) -> dict[str, Task]:
    """In an order in which they can run: the analyses read the run that the function `sample` wrote."""
    data, run, out = folder / "data", folder / "run", folder / "out"
    design = {"haplotypes": haplotypes, "length": length}
    truth = argsample.simulate(data, seed=1, **design)
    write_formats(data, truth)
    array, vcf = truth.genotype_matrix(), data / FILES["vcf"]
    sampling = RATES | SCHEDULE | {"draws": draws}
    validation = design | SCHEDULE | {"draws": draws // 5, "replicates": 1}
    clues_region = f"1:1-{min(length, CLUES_BASES)}"

    def on_run(command: str, function: Callable[[argsample.Posterior], Any]) -> Task:
        name, *words = command.split()
        return Task([name, run, *words], lambda: function(argsample.load(run)))

    def summary(what: str, function: str, **options: Any) -> Task:
        table = getattr(argsample, function)
        return on_run(f"summarize {what}", lambda p: argsample.write_file(out, table(p, **options).lines()))

    def reading(path: Path) -> Task:
        return Task(["inspect", path, *flags(**RATES)], lambda: argsample.inspect(path, **RATES))

    return {
        "--help": Task(["--help"], None),
        "simulate": Task(
            ["simulate", "-o", folder / "a", *flags(seed=1, **design)],
            lambda: argsample.simulate(folder / "b", seed=1, **design),
        ),
        **{f"inspect {kind}": reading(data / name) for kind, name in FILES.items()},
        "inspect array": Task(
            None, lambda: argsample.inspect(array, positions=truth.sites_position, **RATES)
        ),
        "sample": Task(
            ["sample", vcf, "-o", folder / "c", *flags(**sampling)],
            lambda: argsample.sample(vcf, output=run, **sampling),
        ),
        "diagnose": on_run("diagnose", argsample.diagnose),
        **{f"summarize {what}": summary(what, "track", statistic=what) for what in TRACKS},
        **{f"summarize {what}": summary(what, function) for what, function in SUMMARIES.items()},
        "report": on_run("report", argsample.write_report),
        f"export clues, up to {CLUES_BASES // 1000} kb": on_run(
            f"export clues --region {clues_region}",
            lambda p: argsample.export_clues(p, folder / "clues", region=clues_region),
        ),
        "export smc, one draw": on_run(
            "export smc --draw 0", lambda p: argsample.export_smc(p, folder / "smc", draws=[0])
        ),
        "export newick, one draw": on_run(
            "export newick --draw 0",
            lambda p: argsample.write_file(out, argsample.newick_lines(p, draws=[0])),
        ),
        "export vcf": on_run("export vcf", lambda p: argsample.write_file(out, argsample.vcf_lines(p))),
        f"validate, one replicate of {draws // 5} draws": Task(
            ["validate", *flags(**validation)], lambda: argsample.validate(**validation)
        ),
    }


def measure(task: Task) -> list[str]:
    """The command's CPU seconds and peak megabytes, and the function's CPU seconds."""
    cells = ["", "", ""]
    if task.words:
        cost = timed(sys.executable, "-m", "argsample", *task.words)
        cells[:2] = f"{cost.cpu:.2f}", f"{cost.peak_bytes / 1e6:.0f}"
    if task.call:
        began = time.process_time()
        task.call()
        cells[2] = f"{time.process_time() - began:.3f}"
    return cells


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sizes", nargs="+", choices=SIZES, default=list(SIZES))
    parser.add_argument("--scale", type=float, default=1, help="multiplies every length")
    parser.add_argument("--draws", type=int, default=100)
    options = parser.parse_args()
    logging.getLogger("argsample").setLevel(logging.ERROR)  # runs this short do not converge
    for name in argsample.__all__:
        getattr(argsample, name)  # imports it
    columns, tasks = [], []
    with tempfile.TemporaryDirectory() as folder:
        for size in options.sizes:
            haplotypes, length = SIZES[size][0], round(SIZES[size][1] * options.scale)
            tasks.append(make_tasks(Path(folder) / size, haplotypes, length, options.draws))
            columns += [f"{haplotypes} haplotypes, {length / 1000:,g} kb: command, s", "MB", "function, s"]
        print_header("Task", *columns)
        for name in tasks[0]:
            print_row(name, *(cell for each in tasks for cell in measure(each[name])))


if __name__ == "__main__":
    main()
