"""Rate maps and population histories."""

from dataclasses import replace
from unittest.mock import Mock

import demes
import msprime
import numpy as np
import pytest
import tskit

from argsample.errors import InputError
from argsample.inputs import map_files, read_demography, read_mutation_map, read_recombination_map
from tests.inputs.builders import read

DATASET = read([[0, 1]], positions=[500], region="chr2:1-5000")
MARKERS = [(1001, 1, 0), (2001, 0, 0.001), (3001, 5, 0.001), (4001, 0, 0.006)]


def markers(header, row):
    return header + "".join(row.format(bp=bp, rate=rate, cm=cm) + "\n" for bp, rate, cm in MARKERS)


MAPS = {
    "hapmap": markers("Chromosome\tPosition(bp)\tRate(cM/Mb)\tMap(cM)\n", "chr2\t{bp}\t{rate}\t{cm}"),
    "bare hapmap": markers("", "2,{bp},{rate},{cm}\r"),
    "eagle": markers("chr position COMBINED_rate(cM/Mb) Genetic_Map(cM)\n1 5 0 0\n", "2 {bp} {rate} {cm}"),
    "shapeit2": markers("A title\n\npposition rrate gposition\n", "{bp} {rate} {cm}"),
    "bare shapeit2": markers("", "{bp} {rate} {cm}"),
    "shapeit4": markers("pos\tchr\tcM\n9\t1\t7\n", "{bp}\t2\t{cm}"),
    "plink": markers("", "2 . {cm} {bp}"),
    "plink with numbered markers": markers("", "2 0 {cm} {bp}"),
    "bedgraph": "track type=bedGraph\n2\t1000\t2000\t1e-8\n2\t2000\t3000\t0\n2\t3000\t4000\t5e-8\n",
    "singer": "1001 2001 1e-8\n2001 3001 0\n3001 4001 5e-8\n",
}


@pytest.mark.parametrize("layout", MAPS)
def test_every_layout_gives_the_same_rates(write, layout):
    rates = read_recombination_map(write("map", MAPS[layout]), DATASET)
    assert rates.edges.tolist() == [1, 1001, 2001, 3001, 4001, 5001]
    np.testing.assert_allclose(rates.values, [2e-8, 1e-8, 0, 5e-8, 2e-8])


@pytest.mark.parametrize("kind", [msprime.RateMap, tskit.RateMap])
def test_unknown_stretches_of_a_rate_map_take_its_mean(kind):
    rates = read_mutation_map(kind(position=[0, 100, 200, 500], rate=[4e-8, np.nan, 0]), DATASET)
    assert rates.edges.tolist() == [1, 100, 200, 500, 5001]
    np.testing.assert_allclose(rates.values, [4e-8, 1e-8, 0, 1e-8])


@pytest.mark.parametrize(
    ("reader", "contents", "message"),
    [
        (read_recombination_map, markers("", "7 . {cm} {bp}"), "its contigs are '7'"),
        (read_recombination_map, markers("", "2 . 0 {bp}"), "no genetic distance"),
        (read_recombination_map, MAPS["plink"] + "2 . 0.002 4500\n", "line 5: .* negative"),
        (read_recombination_map, MAPS["plink"][:-6], "line 4: .*truncated"),
        (read_recombination_map, "2 0 5000 1.8\n", "is 1.8 per base"),
        (read_recombination_map, "2 0 5.000 1e-8\n", "thousands"),
        (read_recombination_map, "0 5000 -1e-8\n", "is -1e-08 per base"),
        (read_recombination_map, "2 9000 9500 1e-8\n", "no rate on contig"),
        (read_recombination_map, "0 50 1e-8\n40 90 1e-8\n", "line 2: .*overlaps"),
        (read_recombination_map, "0\t1,500\t1e-8\n1,500\t5,000\t0\n", "line 1: .* '1,500'"),
        (read_recombination_map, "0 50 1e-8\n#REF! 90 1e-8\n90 99 0\n", "line 2: .* '#REF!'"),
        (read_mutation_map, MAPS["hapmap"], "not laid out as a mutation map"),
        (read_mutation_map, "2 0 5000 0\n", "mutation rate of zero"),
    ],
)
def test_bad_maps_name_the_cause(write, reader, contents, message):
    with pytest.raises(InputError, match=message):
        reader(write("map", contents), DATASET)


def test_a_map_is_read_once_for_all_contigs_and_again_when_it_changes(write, monkeypatch):
    reader = Mock(wraps=map_files.read_numeric_rows)
    monkeypatch.setattr(map_files, "read_numeric_rows", reader)
    path = write("map", "".join(f"s{i} 0 5000 {i}e-9\n" for i in range(1, 9)) + "bad 0 5000 NA\n")

    def rate(contig):
        return read_recombination_map(path, replace(DATASET, contig=contig)).mean

    assert [rate("s7"), rate("s2")] == pytest.approx([7e-9, 2e-9], abs=1e-15)
    with pytest.raises(InputError, match="line 9: the rate is 'NA'"):
        rate("bad")
    assert reader.call_count == 1
    write("map", "s7 0 5000 3e-8\n")
    assert rate("s7") == pytest.approx(3e-8)


@pytest.mark.parametrize(
    "table",
    [
        "Size (diploid)\tTime (generations)\n100\t\t0\n2000 50\n",
        "# sizes\n0 100 0\n50 2e3 0\n",
        "size,time,note\r\n100,0,x\r\n2000,50,y\r\n",
    ],
)
def test_size_tables(write, table):
    sizes = read_demography(write("sizes", table))
    assert sizes.edges[0] == 0 and sizes.at([0, 49, 50, 1e9]).tolist() == [100, 100, 2000, 2000]


@pytest.mark.parametrize("growth", ["exponential", "linear"])
def test_demes_in_years_with_growth(write, growth):
    builder = demes.Builder(time_units="years", generation_time=25)
    builder.add_deme("old", epochs=[{"start_size": 5000, "end_time": 2500}])
    builder.add_deme(
        "new", ancestors=["old"], epochs=[{"start_size": 100, "end_size": 1e5, "size_function": growth}]
    )
    graph = builder.resolve()
    times = np.linspace(0, 99.99, 50)
    for source in (graph, write("model.yaml", demes.dumps(graph))):
        sizes = read_demography(source)
        np.testing.assert_allclose(sizes.at(times), [graph["new"].size_at(25 * t) for t in times], rtol=0.02)
        assert sizes.edges[0] == 0 and sizes.at([100, 1e7]).tolist() == [5000, 5000]


def test_msprime_demography():
    demography = msprime.Demography.isolated_model([1e4], growth_rate=[0.01])
    with pytest.raises(InputError, match="oldest epoch has a constant size"):
        read_demography(demography)
    demography.add_population_parameters_change(200, initial_size=500, growth_rate=0)
    assert read_demography(demography).at([100, 300]) == pytest.approx([1e4 / np.e, 500], rel=0.02)
    with pytest.raises(InputError, match="Leave out --demography"):
        read_demography(msprime.Demography.island_model([100, 100], 0.01))


@pytest.mark.parametrize(
    ("name", "contents", "message"),
    [
        ("sizes", "10 500\n", "line 1: times must start at 0"),
        ("sizes", "0 500\n20 0\n", "line 2: the size is 0"),
        ("sizes", "0 500 0\n0 600 1\n", "line 2: .*other than 0"),
        ("sizes", "time (years)\tsize\n0\t500\n", "in years"),
        ("model.yaml", "demes: [", "not a valid demes model"),
    ],
)
def test_bad_histories_name_the_cause(write, name, contents, message):
    with pytest.raises(InputError, match=message):
        read_demography(write(name, contents))
