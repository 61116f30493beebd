import gzip

import numpy as np
import pytest

from argsample.analysis import Table, write_file
from argsample.analysis.over_draws import describe
from argsample.errors import InputError


def test_text_stays_in_its_cell_and_positions_keep_every_digit():
    table = Table.of(name=["a\tb\n", "<script>"], position=[136_608_646, 2], age=[1 / 3, np.nan])
    assert list(table.lines()) == ["#name\tposition\tage", "a\\tb\\n\t136608646\t0.333333", "<script>\t2\tNA"]


def test_a_90_percent_interval_holds_nine_further_draws_in_ten():
    truth, *draws = np.random.default_rng(1).exponential(size=(41, 20_000))
    found = describe(np.array(draws), 0.9)
    assert np.mean((found["lower"] < truth) & (truth < found["upper"])) == pytest.approx(0.9, abs=0.01)


def test_a_failure_leaves_the_old_file_and_nothing_else(tmp_path):
    def failing():
        yield "half"
        raise InputError("stop")

    path = write_file(tmp_path / "table.tsv", ["old"])
    for target in (path, tmp_path / "new" / "table.tsv"):
        with pytest.raises(InputError, match="stop"):
            write_file(target, failing())
    assert list(tmp_path.iterdir()) == [path] and path.read_text() == "old\n"


def test_a_place_that_cannot_be_written_is_an_error(tmp_path):
    (tmp_path / "file").touch()
    with pytest.raises(InputError, match="Cannot write"):
        write_file(tmp_path / "file" / "table.tsv", ["a"])


def test_compressed_output_spans_blocks(tmp_path):
    lines = [str(i) for i in range(40_000)]
    assert gzip.decompress(write_file(tmp_path / "a.gz", lines).read_bytes()).decode().split() == lines
