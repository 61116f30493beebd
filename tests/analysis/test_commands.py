import dataclasses
import subprocess
import sys
from importlib import import_module

import pytest
from click.testing import CliRunner

from argsample import analysis
from argsample.errors import InputError
from tests.analysis.simulated import NAMES, POPULATIONS, make_trace, posterior_of

COMMANDS = ("diagnose", "summarize", "export", "report")


@pytest.fixture
def invoke(posterior, tmp_path, monkeypatch):
    """Runs a command in an empty folder, where the run `good` has converged and the run `short` has not."""
    short = dataclasses.replace(posterior.result, trace=make_trace(rounds=5, burn_in=0))
    results = {"good": posterior.result, "short": short}
    monkeypatch.setattr(
        "argsample.runs.folder.load", lambda path: posterior_of(results[path.name], folder=path)
    )
    monkeypatch.chdir(tmp_path)

    def run(line):
        name, *arguments = line.split()
        command = import_module(f"argsample.cli.{name}").command
        return CliRunner().invoke(command, arguments, catch_exceptions=False)

    return run


@pytest.mark.parametrize(
    ("arguments", "function", "options"),
    [
        ("tmrca", "track", {}),
        ("half-tmrca --window 700", "track", {"statistic": "half-tmrca", "window": 700}),
        ("rth --region 2:1-9,000", "track", {"statistic": "rth", "region": "2:1-9000"}),
        ("branch-length --interval 0.5", "track", {"statistic": "branch-length", "interval": 0.5}),
        ("diversity --sample a,b:(c)", "track", {"statistic": "diversity", "samples": NAMES[1]}),
        ("clade --population <b>north</b>", "track", {"statistic": "clade", "population": POPULATIONS[0]}),
        ("pair-times", "pair_times", {}),
        ("pair-times --by individual --focal d", "pair_times", {"by": "individual", "focal": "d"}),
        ("pair-times --minimum", "pair_times", {"minimum": True}),
        ("allele-ages", "allele_ages", {}),
        ("coalescence-rates --epoch-start 900 --epoch-start 50", "coalescence_rates", {"epochs": [50, 900]}),
        ("population-size --generation-time 29", "population_sizes", {"generation_time": 29}),
        ("recombination", "recombination_rates", {}),
    ],
)
def test_summarize_prints_the_functions_table(invoke, posterior, arguments, function, options):
    result = invoke(f"summarize good {arguments}")
    assert (result.exit_code, result.stderr) == (0, "")
    assert result.stdout.splitlines() == list(getattr(analysis, function)(posterior, **options).lines())


def test_files_name_samples_and_groups(invoke, posterior, tmp_path):
    (tmp_path / "names").write_text(f"{NAMES[0]}\n{NAMES[1]}\nd_1\n")
    (tmp_path / "panel").write_text(f"sample\tpop\n{NAMES[0]}\tA\n{NAMES[1]}\tA\nd\tB\nstranger\tC\n")
    assert invoke("summarize good pair-times --samples names --groups panel -o out.tsv").stdout == ""
    expected = analysis.pair_times(posterior, by={"A": NAMES[:2], "B": ["d_1"]})
    assert (tmp_path / "out.tsv").read_text().splitlines() == list(expected.lines())
    assert "not both" in invoke("summarize good pair-times --groups panel --by haplotype").stderr


@pytest.mark.parametrize("choice", ["--sample nobody", "--population nobody", "--samples names"])
@pytest.mark.parametrize(
    "line", ["summarize good tmrca", "export good newick", "export good vcf", "export good smc"]
)
def test_an_unknown_name_is_an_error_and_writes_nothing(invoke, tmp_path, line, choice):
    (tmp_path / "names").write_text("d\nnobody\n")
    with pytest.raises(InputError, match="nobody"):
        invoke(f"{line} {choice} -o out")
    assert [path.name for path in tmp_path.iterdir()] == ["names"]


def test_diagnose_ends_with_its_verdict(invoke):
    assert invoke("diagnose good --strict").exit_code == 0
    assert invoke("diagnose good").stdout.splitlines()[-1].startswith("The run has converged")
    assert len(invoke("diagnose good --table").stdout.splitlines()) == 1 + 4 + 2 * 20
    failed = invoke("diagnose short --strict")
    assert failed.exit_code == 1 and failed.stdout.endswith("argsample sample --resume -o short --draws 60\n")


def test_a_table_from_an_unconverged_run_comes_with_a_warning(invoke):
    result = invoke("summarize short tmrca")
    assert "NOT converged" in result.stderr and "converged" not in result.stdout


def test_exports_and_the_report_go_where_they_say(invoke, posterior, tmp_path):
    assert (
        invoke("export good smc --draw 0 --draw -1").stdout
        == "good/smc/chr2.0.smc.gz\ngood/smc/chr2.5.smc.gz\n"
    )
    sites = invoke("export good clues --position 1,001:C --position 501").stdout
    assert sites == (tmp_path / "good/clues/sites.tsv").read_text() and "chr2\t1001\tC\t" in sites
    assert invoke("export good vcf --draw 0").stdout.splitlines() == list(
        analysis.vcf_lines(posterior, draw=0)
    )
    assert invoke("export good newick --region 2:5-5 --trees-only").stdout.count(";\n") == len(posterior)
    assert invoke("export good clues --position x").exit_code == 2
    assert (tmp_path / invoke("report good").stdout.strip()).read_text().startswith("<!doctype html>")


def test_the_commands_import_nothing_heavy():
    modules = ", ".join(f"argsample.cli.{name}" for name in COMMANDS)
    code = f"import sys, {modules}; print('numpy' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "False"
