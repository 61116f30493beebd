"""Runs the study, SINGER and ARGweaver on a case. A finished run is kept in the case's folder and reused."""

import argparse
import gzip
import hashlib
import json
import re
import shutil
import sys
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import tskit

from argsample.analysis.files import write_file, write_lines
from argsample.inputs import read_demography
from argsample.validation.design import Design
from argsample.validation.local_trees import LocalTrees
from argsample.validation.observations import Observations, write_inputs
from argsample.validation.quantities import POSITIONS, Probes, Values, measure_trees
from benchmarks.cases import Case
from benchmarks.harness import timed

STUDY_LEVELS, STUDY_STRIDE = 24, 4
_NEWICK_TOKEN = re.compile(r"[(,]|(\))?(\d+)[^\[]*\[&&NHX:age=([^\]]+)\]")


@dataclass(frozen=True, eq=False)
class PeerRun:
    seconds: np.ndarray  # the process's CPU time when each draw was written
    measure: Callable[[int, Probes], Values]  # of one draw; no peer dates its mutations
    round_seconds: float | None = None  # the study's, without reading and writing

    def after_burn_in(self, probes: Probes) -> list[Values]:
        return [self.measure(index, probes) for index in kept_draws(len(self.seconds))]


def add_arguments(parser: argparse.ArgumentParser, with_argweaver: bool = True) -> None:
    work = Path("build/benchmarks")
    parser.add_argument("--work", type=Path, default=work, help=f"for cases and peers' runs; default: {work}")
    parser.add_argument("--singer", type=Path, help="singer_master")
    parser.add_argument("--singer-draws", type=int, default=100)
    if with_argweaver:
        parser.add_argument("--argweaver", type=Path, help="arg-sample")
        parser.add_argument("--argweaver-iterations", type=int, default=200)


def kept_draws(count: int) -> range:
    """The yardstick drops the first quarter."""
    return range(count // 4, count)


def case_of(design: Design, truth: tskit.TreeSequence, work: Path) -> Case:
    """For a design of diploids with constant rates, which starts at position 1."""
    observed = Observations.of(truth)
    folder = work / f"simulation-{_digest(truth.nodes_time.tolist(), observed.positions.tolist())}"
    folder.mkdir(parents=True, exist_ok=True)
    write_inputs(folder, design, observed)
    names = [f"{name}_{haplotype}" for name in design.samples.names for haplotype in (1, 2)]
    sites = zip(observed.positions, observed.alleles, observed.calls, strict=True)
    rows = [f"{position}\t{''.join(np.take(alleles, calls))}" for position, alleles, calls in sites]
    write_lines(
        folder / "data.sites", ["\t".join(["NAMES", *names]), f"REGION\t1\t1\t{design.end - 1}", *rows]
    )
    rates = design.mutation_rate.mean, design.recombination_rate.mean
    return Case(folder, truth, *rates, read_demography(design.graph))


def singer(program: Path, case: Case, draws: int) -> PeerRun:
    """`program` is singer_master. All but the number of draws are its defaults."""
    settings = ["-Ne", case.population_size, "-m", case.mutation_rate, "-n", draws, "-start", 0]
    settings += ["-ratio", case.recombination_rate / case.mutation_rate, "-end", case.truth.sequence_length]
    out = case.folder / f"singer-{_digest(settings)}"
    command = [sys.executable, program, *settings, "-vcf", case.folder / "data", "-output", out / "s"]
    edge_files = [out / f"s_branches_{index}.txt" for index in range(draws)]

    def measure(index: int, probes: Probes) -> Values:
        ts = read_singer(out / f"s_nodes_{index}.txt", edge_files[index])
        return measure_trees(LocalTrees.of(ts, probes.positions), ts.breakpoints(True), np.zeros(1), probes)

    return PeerRun(_run_once(out, command, edge_files), measure)


def argweaver(program: Path, case: Case, iterations: int) -> PeerRun:
    """`program` is arg-sample. It keeps about 100 draws, and takes bases ten at a time."""
    step = max(iterations // 100, 1)
    settings = ["-N", case.population_size, "-m", case.mutation_rate, "-r", case.recombination_rate]
    settings += ["-c", 10, "-n", iterations, "--sample-step", step, "--randseed", 1, "-q"]
    out, sites = case.folder / f"argweaver-{_digest(settings)}", case.folder / "data.sites"
    files = [out / f"a.{iteration}.smc.gz" for iteration in range(0, iterations + 1, step)]
    names = sites.read_text().split("\n", 1)[0].split("\t")[1:]
    seconds = _run_once(out, [program, "-s", sites, "-o", out / "a", *settings], files)
    return PeerRun(seconds, lambda index, probes: measure_smc(files[index], names, probes))


def study(program: Path, case: Case, rounds: int, **more: float) -> PeerRun:
    """It records pair times only, at the yardstick's positions."""
    settings = {"K": STUDY_LEVELS, "stride": STUDY_STRIDE, "grow": 2, "rounds": rounds} | more
    settings |= {"N": case.population_size, "mu": case.mutation_rate, "rho": case.recombination_rate}
    settings |= {"error": case.error_rate, "rescale": 0 if case.size_is_known else 2}
    path = case.folder / f"study-{_digest(program.name, settings)}" / "draws.bin"
    words = [f"{key}={value}" for key, value in settings.items()]
    [total] = _run_once(path.parent, [program, case.folder / "data.sites", path, *words], [path])
    n = case.truth.num_samples
    head = [("seconds", "f8"), ("events", "f8"), ("times", "f8", STUDY_LEVELS + 1)]
    records = np.memmap(path, [*head, ("levels", "u1", (POSITIONS, n * (n - 1) // 2))], "r")
    sampling = np.array(records["seconds"])

    def measure(index: int, probes: Probes) -> Values:
        a, b = probes.pairs.T
        levels = records["levels"][index][:, a * (2 * n - a - 1) // 2 + b - a - 1]
        return {"pair_time": np.array(records["times"][index], dtype=np.float32)[levels]}

    # Its own clock leaves out reading and writing, which are shared evenly among the draws.
    seconds = sampling + (total - sampling[-1]) * np.arange(1, rounds + 2) / (rounds + 1)
    return PeerRun(seconds, measure, float(np.diff(sampling)[rounds // 2 :].mean()))


def read_singer(nodes: Path, edges: Path) -> tskit.TreeSequence:
    times, rows = np.loadtxt(nodes), np.loadtxt(edges)
    left, right, parent, child = rows[rows[:, 2] >= 0].T
    inner = times > 0
    times[inner] = np.maximum.accumulate(times[inner]) + 1e-6 * np.arange(inner.sum())  # it leaves ties
    tables = tskit.TableCollection(right.max())
    tables.nodes.set_columns(flags=(~inner).astype(np.uint32), time=times)
    tables.edges.set_columns(left, right, parent.astype(np.int32), child.astype(np.int32))
    tables.sort()
    return tables.tree_sequence().simplify()


def measure_smc(path: Path, names: list[str], probes: Probes) -> Values:
    with gzip.open(path, "rt") as file:
        header, *rows = (line.rstrip("\n").split("\t") for line in file)
    rows = [row for row in rows if row[0] == "TREE"]
    starts = np.array([int(row[1]) for row in rows])
    tips, joins = map(np.array, zip(*(_tips_and_joins(row[3]) for row in rows), strict=True))
    tips = np.array([names.index(name) for name in header[1:]])[tips]
    differs = np.diff(LocalTrees(tips, joins).pair_times(probes.pairs), axis=0).any(axis=1)
    here = starts[1:].searchsorted(probes.positions, "right")
    return measure_trees(LocalTrees(tips[here], joins[here]), starts[1:][differs], np.zeros(1), probes)


def _tips_and_joins(newick: str) -> tuple[list[int], list[float]]:
    """Of a binary tree. Each comma is a join, whose age follows its closing bracket."""
    tips, joins, open_joins = [], [], []
    for token in _NEWICK_TOKEN.finditer(newick):
        closes, node, age = token.groups()
        if closes:
            joins[open_joins.pop()] = float(age)
        elif node:
            tips.append(int(node))
        elif token[0] == ",":
            open_joins.append(len(joins))
            joins.append(np.nan)
    return tips, joins


def _run_once(out: Path, command: list[Any], files: list[Path]) -> np.ndarray:
    """The CPU time at which each file was written, taking the process to have an even share of a core."""
    record = out / "seconds.json"
    if not record.exists():
        shutil.rmtree(out, ignore_errors=True)
        out.mkdir()
        began = out.stat().st_mtime
        cost = timed(*command)
        elapsed = np.array([file.stat().st_mtime - began for file in files])
        write_file(record, [json.dumps((cost.cpu * elapsed / elapsed[-1]).tolist())])
    return np.array(json.loads(record.read_text()))


def _digest(*values: Any) -> str:
    return hashlib.sha256(repr(values).encode()).hexdigest()[:10]
