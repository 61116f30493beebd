from dataclasses import replace

import msprime
import numpy as np
import pytest
import tskit
from click.testing import CliRunner

import argsample
from argsample.cli import commands
from argsample.data import MISSING
from argsample.inputs import read_datasets
from argsample.validation.design import make_design
from argsample.validation.observations import Observations, write_inputs

TWO_DEMES = """
time_units: years
generation_time: 25
demes:
  - {name: old, epochs: [{start_size: 5000, end_time: 50000}]}
  - {name: east, ancestors: [old], epochs: [{start_size: 2000}]}
  - {name: west, ancestors: [old], epochs: [{start_size: 3000}]}
"""


@pytest.fixture
def demes_file(tmp_path):
    (tmp_path / "two.yaml").write_text(TWO_DEMES)
    return tmp_path / "two.yaml"


@pytest.mark.parametrize(
    "options",
    [
        {"length": 20_000},
        {"length": 20_000, "model": "smc-prime", "haplotypes": 5},
        {"length": 2000, "mutation_rate": 5e-6, "gene_conversion_rate": 1e-7},
        {"region": "chr2:1,000,001-1,020,000"},
    ],
)
def test_the_vcf_holds_the_true_variants_at_their_positions(tmp_path, options):
    argsample.simulate(tmp_path, seed=1, **options)
    truth = tskit.load(tmp_path / "truth.trees")
    [dataset] = read_datasets(tmp_path / "data.vcf", region=options.get("region"))
    assert (truth.edges_left.min(), truth.edges_right.max()) == (dataset.start, dataset.end)
    assert dataset.positions.tolist() == truth.sites_position.tolist() != []
    for variant, alleles, calls in zip(truth.variants(), dataset.alleles, dataset.calls, strict=True):
        assert variant.states().tolist() == [alleles[call] for call in calls]


def test_a_seed_repeats_the_data(tmp_path):
    for name, seed in (("a", "1"), ("b", "1"), ("c", "2")):
        arguments = ["simulate", "-o", str(tmp_path / name), "--length", "10000", "--seed", seed]
        assert CliRunner().invoke(commands, arguments).exit_code == 0
    a, b, c = ((tmp_path / name / "data.vcf").read_text() for name in "abc")
    assert a == b != c


def test_maps_place_variants_and_breakpoints(tmp_path):
    (tmp_path / "mutation.bed").write_text("1\t0\t5000\t0\n1\t5000\t10000\t1e-6\n")
    (tmp_path / "recombination.bed").write_text("1\t0\t5000\t1e-7\n1\t5000\t10000\t0\n")
    maps = {f"{kind}_map": tmp_path / f"{kind}.bed" for kind in ("mutation", "recombination")}
    truth = argsample.simulate(length=10_000, seed=1, **maps)
    assert truth.sites_position.min() >= 5001 >= truth.breakpoints(as_array=True)[-2] > 1


@pytest.mark.parametrize(
    ("chosen", "populations", "ages"),
    [
        ((), ("east", "east", "west", "west"), [0] * 4),
        (("west", "old"), ("west", "west", "old", "old"), [0, 0, 2000, 2000]),
    ],
)
def test_demes_are_sampled_evenly(tmp_path, demes_file, chosen, populations, ages):
    folder = tmp_path / "out"
    truth = argsample.simulate(folder, length=20_000, demography=demes_file, sampled_demes=chosen, seed=1)
    [dataset] = read_datasets(folder / "data.vcf", samples=folder / "samples.tsv")
    assert dataset.samples.populations == populations
    assert dataset.samples.ages.tolist() == truth.nodes_time[:8:2].tolist() == ages


def test_unphased_calls_hide_their_order_and_invariant_sites_are_dropped(tmp_path):
    calls = np.array([[1, 0, 0, 0], [MISSING, 0, 0, 0], [1, 1, 0, MISSING]])
    observed = replace(Observations(np.array([3, 5, 8]), [("A", "C")] * 3, calls), phased=False)
    write_inputs(tmp_path, make_design(haplotypes=4, length=10), observed)
    rows = [line.split("\t") for line in (tmp_path / "data.vcf").read_text().splitlines()[5:]]
    assert [(row[1], *row[9:]) for row in rows] == [("3", "0/1", "0/0"), ("8", "1/1", "./0")]


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"haplotypes": 1}, "--haplotypes"),
        ({"length": 0}, "--length"),
        ({"length": 10, "region": "1:1-100"}, "both"),
        ({"mutation_rate": 1.8}, "--mutation-rate"),
        ({"recombination_rate": -1}, "--recombination-rate"),
        ({"population_size": 10, "demography": "x.yaml"}, "both"),
        ({"demography": "absent.yaml"}, "absent.yaml"),
        ({"sampled_demes": ["north"]}, "north"),
        ({"demography": msprime.Demography.island_model([1e3, 1e3], 0).to_demes()}, "never meet"),
        ({"model": "smc"}, "--model"),
        ({"gene_conversion_rate": -1}, "--gene-conversion-rate"),
        ({"gene_conversion_rate": 1e-8, "length": 100}, "msprime"),
        ({"seed": -1}, "--seed"),
    ],
)
def test_bad_options_are_named_and_nothing_is_written(tmp_path, options, cause):
    with pytest.raises(argsample.InputError, match=cause):
        argsample.simulate(tmp_path / "out", **options)
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("output", [".", "data.vcf", "data.vcf/below"])
def test_nothing_is_overwritten(tmp_path, output):
    (tmp_path / "data.vcf").write_text("mine")
    with pytest.raises(argsample.InputError, match="Choose another output"):
        argsample.simulate(tmp_path / output, length=1000)
    assert (tmp_path / "data.vcf").read_text() == "mine"
