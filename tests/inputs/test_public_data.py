"""Public data sets, which are read from beside the repository and skipped when they are absent."""

import shutil
from pathlib import Path

import numpy as np
import pytest

from argsample.errors import InputError
from argsample.inputs import read_datasets, read_recombination_map
from tests.inputs.builders import check_contract, letters, read

DATA = Path(__file__).parents[3] / "shared" / "data"
pytestmark = pytest.mark.skipif(not DATA.is_dir(), reason="the public data sets are absent")


@pytest.mark.parametrize(
    ("name", "shape", "unphased"),
    [
        ("1kg-lct/lct.ceu10_yri10.vcf.gz", (1000, 40), 0),
        ("anopheles-chrX/ag1000g.chrX.vcf.gz", (802, 72), 36),
        ("sparrow-chr24/P_dom_chr24_phased.vcf.gz", (10_697, 20), 0),
        ("kreitman-adh/kreitmanAdh.fa", (9, 4), 0),
        ("argweaver-sim1/sim1.sites", (170, 8), 0),
    ],
)
def test_each_set_reads(name, shape, unphased):
    dataset = read(DATA / name)
    check_contract(dataset)
    assert dataset.calls.shape == shape
    assert (0 if dataset.phase_sets is None else dataset.phase_sets.any(axis=0).sum()) == unphased


def test_the_plink_export_is_thinned():
    with pytest.raises(InputError, match="thinned"):
        read(DATA / "1kg-lct/lct.eur.unphased.vcf.gz")


@pytest.mark.parametrize("name", ["reference.vcf.gz", "unphased.bcf"])
def test_an_index_changes_nothing(tmp_path, name):
    path = DATA / "1kg-chr20" / name
    options = {
        "region": "chr20:2,000,000-2,100,000",
        "samples": read(path, region="20:1-1001000").samples.names[5:15],
    }
    indexed, streamed = read(path, **options), read(shutil.copy(path, tmp_path), **options)
    assert len(indexed.positions) > 100 and letters(indexed) == letters(streamed)
    assert indexed.tally == streamed.tally


def test_an_indexed_contig_without_records_is_refused_quietly(capfd, recwarn):
    for name, region in (
        ("anopheles-chrX/ag1000g.chrX.vcf.gz", "2R"),
        ("1kg-chr20/unphased.bcf", "21:1-900"),
    ):
        with pytest.raises(InputError, match="no records in the region"):
            read(DATA / name, region=region)
    assert capfd.readouterr().err == "" and not recwarn


def test_three_layouts_of_one_map_agree():
    folder = DATA / "1kg-lct"
    dataset = read(folder / "lct.ceu10_yri10.vcf.gz", include=folder / "chr2.pilot_mask.accessible.bed")
    names = ("chr2.hapmap.txt", "chr2.shapeit.gmap", "chr2.derived.plink.map")
    first, *others = (read_recombination_map(folder / name, dataset) for name in names)
    assert first.mean == pytest.approx(1.63e-9, rel=0.01)
    for rates in others:
        assert np.array_equal(rates.edges, first.edges) and np.array_equal(rates.values, first.values)


def test_the_specifications_files_give_a_result_or_a_message(capfd):
    paths = list((DATA / "hts-specs-vcf").rglob("*.vcf"))
    assert len(paths) == 76
    for path in paths:
        try:
            datasets = read_datasets(path)
        except InputError as error:
            assert path.name in str(error)
        else:
            for dataset in datasets:
                check_contract(dataset)
    assert capfd.readouterr().err == ""
