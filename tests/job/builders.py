"""Tiny inputs and runs for the job layer's tests."""

import subprocess
import sys
from pathlib import Path

import tskit

import argsample
from argsample.job.options import flag
from tests.inputs.builders import record, simulate, vcf_text

MODEL = {"mutation_rate": 1.25e-8, "recombination_rate": 1e-8, "population_size": 1e4}
SHORT = {"burn_in": 3, "thin": 2, "draws": 4, "seed": 1, "threads": 1}
COMMAND = [sys.executable, "-m", "argsample"]


def write_vcf(path, contigs=("1",), length=3e4, separator="|"):
    """Three diploids, a, b and c."""
    records = []
    for seed, contig in enumerate(contigs, 1):
        for variant in simulate(6, length, seed).variants():
            calls = " ".join(f"{a}{separator}{b}" for a, b in variant.genotypes.clip(0, 1).reshape(-1, 2))
            records.append(record(int(variant.site.position) + 1, calls, contig=contig))
    path.write_text(vcf_text(records, names="abc"))
    return path


def short_run(source, output=None, **changes):
    return argsample.sample(source, output=output, **MODEL | SHORT | changes)


def flags(**options):
    return [text for name, value in options.items() if value is not None for text in (flag(name), str(value))]


def command(*arguments, **more):
    return subprocess.run([*COMMAND, *map(str, arguments)], capture_output=True, text=True, **more)


def places(posterior):
    return [(result.contig, draw.chain, draw.round) for result in posterior.results for draw in result.draws]


def assert_same_draws(one, other):
    assert places(one) == places(other) != []
    for first, second in zip(one.results, other.results, strict=True):
        for a, b in zip(first, second, strict=True):
            a.tables.assert_equals(b.tables, ignore_provenance=True)


def load_draw_files(folder):
    return [tskit.load(path) for path in Path(folder, "draws").rglob("*") if path.is_file()]


def contents(folder):
    return {path: path.read_bytes() for path in Path(folder).rglob("*") if path.is_file()}
