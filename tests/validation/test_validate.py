import msprime
import numpy as np
import pytest
from click.testing import CliRunner

import argsample
from argsample.cli import commands
from argsample.inputs import read_demography
from argsample.validation.copying import design_like
from argsample.validation.design import make_design
from argsample.validation.quantities import QUANTITIES
from argsample.validation.replicates import true_model
from argsample.validation.simulation import simulate_truth

BRIEF = {"draws": 6, "burn_in": 3, "thin": 1, "threads": 1}


def test_the_sampler_is_calibrated_on_the_base_case():
    found = argsample.validate(length=200_000, replicates=3, seed=1, draws=40, burn_in=40, thin=3, threads=1)
    assert tuple(found.scores) == QUANTITIES
    for name, score in found.scores.items():
        assert score.cover90 > 0.75, name
        assert abs(score.bias) < 0.2, name
    assert found.scores["pair_time"].log_crps < 0.36


def test_the_command_prints_a_table_and_writes_a_picture(tmp_path):
    options = "--length 20000 --replicates 2 --draws 6 --burn-in 2 --thin 1 --learn history --ancestral"
    result = CliRunner().invoke(commands, ["validate", "-o", str(tmp_path), "--seed", "1", *options.split()])
    assert result.exit_code == 0, result.exception
    assert [line.split()[0] for line in result.stdout.splitlines()] == ["quantity", *QUANTITIES]
    assert "2 of 2 replicates did not converge" in result.stderr
    assert len((tmp_path / "scores.tsv").read_text().splitlines()) == 8
    assert np.loadtxt(tmp_path / "ranks.tsv", usecols=3).sum() == pytest.approx(7, abs=1e-3)
    assert (tmp_path / "ranks.png").read_bytes().startswith(b"\x89PNG")


def test_quantities_without_values_are_left_out():
    found = argsample.validate(haplotypes=2, length=5000, recombination_rate=0, replicates=1, seed=1, **BRIEF)
    assert "common_allele_age" not in found.table["quantity"]
    assert found.scores["tree_changes"].sampled_mean == 0
    assert sum(axes.get_visible() for axes in found.plot().axes) == len(found.scores) + 1


def test_the_sampler_is_told_what_it_is_not_to_learn():
    assert set(true_model(make_design())) == {"mutation_rate", "recombination_rate", "demography"}
    assert set(true_model(make_design(), ["history", "recombination"])) == {"mutation_rate"}
    islands = msprime.Demography.island_model([1e4, 1e4], 1e-4).to_demes()
    assert "demography" not in true_model(make_design(demography=islands))


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    folder = tmp_path_factory.mktemp("like")
    argsample.simulate(folder, haplotypes=7, region="2:100001-140000", population_size=3e4, seed=1)
    (folder / "ages.tsv").write_text("name age\ns0 0\ns1 0\ns2 500\ns3 0\n")
    (folder / "mask.bed").write_text("2\t110000\t120000\n")
    rates = msprime.RateMap(position=[0, 130_001, 140_001], rate=[1e-8, 5e-8])
    files = {"samples": folder / "ages.tsv", "exclude": folder / "mask.bed", "output": folder / "run"}
    model = {"mutation_rate": 2e-8, "recombination_map": rates, "region": "2:100001-140000"}
    return argsample.sample(folder / "data.vcf", seed=1, **files, **model, **BRIEF)


def test_a_run_lends_its_samples_history_mask_and_map(run):
    design = design_like(run)
    assert (design.region, design.samples.ploidy.tolist()) == ("2:100001-140000", [2, 2, 2, 1])
    assert design.recombination_rate.at([105_000, 135_000]) == pytest.approx([1e-8, 5e-8])
    assert 1.5e4 < read_demography(design.graph).at(50_000) < 9e4
    truth = simulate_truth(design, 1)
    assert truth.nodes_time[:7].tolist() == [0, 0, 0, 0, 500, 500, 0]
    before, inside, after = np.histogram(truth.sites_position, [100_001, 110_001, 120_001, 140_001])[0]
    assert before > inside == 0 < after


def test_validation_like_a_run_folder(run):
    found = argsample.validate(run.folder, length=25_000, replicates=1, seed=1, **BRIEF)
    assert tuple(found.scores) == QUANTITIES
    with pytest.raises(argsample.InputError, match="--haplotypes cannot be given with --like"):
        argsample.validate(run, haplotypes=4)
    with pytest.raises(argsample.InputError, match="callable"):
        argsample.validate(run, region="2:112000-113000")


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"replicates": 0}, "--replicates"),
        ({"learn": "everything"}, "--learn"),
        ({"draws": 0}, "--draws"),
        ({"like": "absent"}, "not a run"),
    ],
)
def test_bad_options_are_named(tmp_path, options, cause):
    with pytest.raises(argsample.InputError, match=cause):
        argsample.validate(output=tmp_path / "out", **options)
    assert not list(tmp_path.iterdir())
