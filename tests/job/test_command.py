"""`argsample sample` and `argsample inspect` as processes."""

import resource
import signal
import subprocess
import sys
import time

import pytest

import argsample
from benchmarks.kill_and_resume import kill_and_resume
from tests.job.builders import COMMAND, MODEL, SHORT, assert_same_draws, command, flags, short_run


def test_a_batch_log_is_plain_and_ends_with_the_command_that_continues(vcf, run):
    result = command("sample", vcf, "-o", run, *flags(**MODEL, **SHORT))
    assert (result.returncode, result.stdout) == (0, "") and "\x1b" not in result.stderr
    assert "burn-in 3, thin 2, seed 1" in result.stderr and "NOT converged" in result.stderr
    _, *arguments = result.stderr.splitlines()[-1].split()
    assert command(*arguments).returncode == 0 and len(argsample.load(run)) > 4


def test_inspect_prints_its_report(vcf):
    result = command("inspect", vcf, "--mutation-rate", 1e-8)
    assert result.returncode == 0 and "Forecast" in result.stdout


def test_help_imports_nothing_heavy():
    code = "import sys, argsample.cli; print(*sys.modules)"
    modules = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"numpy", "tskit", "rich"} & set(modules)


@pytest.mark.parametrize(
    ("name", "text", "options", "words"),
    [
        ("cut.vcf", lambda vcf: vcf[:-7], {}, "cut.vcf"),
        ("ragged.fa", lambda vcf: ">a\nACGT\n>b\nACG\n", {}, "ragged.fa"),
        ("in.vcf", str, {"region": "1:900-800"}, "is empty"),
        ("in.vcf", str, {"samples": "names.txt"}, "nobody"),
        ("in.vcf", str, {"mutation_rate": -1}, "--mutation-rate is -1"),
        ("in.vcf", str, {"times": "1,x"}, "--times"),
    ],
)
def test_bad_input_gets_status_2_and_one_message(vcf, run, tmp_path, name, text, options, words):
    (tmp_path / name).write_text(text(vcf.read_text()))
    (tmp_path / "names.txt").write_text("a\nnobody\n")
    result = command("sample", name, "-o", run, *flags(**MODEL | options), cwd=tmp_path)
    assert result.returncode == 2 and words in result.stderr and len(result.stderr.splitlines()) == 1
    assert not run.exists()


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_ends_with_a_checkpoint(vcf, run, number):
    options = flags(**MODEL | SHORT | {"draws": 100_000, "threads": 2})
    with subprocess.Popen(
        [*COMMAND, "sample", vcf, "-o", run, *options],
        stderr=subprocess.PIPE,
        text=True,
        # A shell's background jobs inherit an ignored SIGINT.
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        while process.poll() is None and len(list(run.glob("draws/*/*"))) < 6:
            time.sleep(0.01)
        process.send_signal(number)
        last_line = process.communicate()[1].splitlines()[-1]
    assert process.returncode == 128 + number
    assert last_line == f"Interrupted. Continue with: argsample sample --resume -o {run}"
    draws = len(argsample.load(run)) + 2
    assert_same_draws(argsample.sample(output=run, resume=True, draws=draws), short_run(vcf, draws=draws))


def test_a_draw_that_cannot_be_written_whole_is_a_clear_error(vcf, run, finished):
    size = min(path.stat().st_size for path in run.glob("draws/*/*")) // 2
    assert size > (run / "contigs.npz").stat().st_size
    result = command(
        *("sample", "--resume", "-o", run, "--draws", 8, "--quiet"),
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (size, size)),
    )
    assert result.returncode == 2 and result.stderr.startswith(f"Error: Cannot write to {run}: ")
    assert "File too large" in result.stderr
    assert_same_draws(argsample.load(run), short_run(vcf))


def test_sigkill_changes_nothing_under_the_default_schedule(vcf, tmp_path):
    options = [str(vcf), *flags(**MODEL, region="1:1-10000", draws=10, seed=1)]
    alone, resumed, kills = kill_and_resume(options, tmp_path, kills=3)
    assert kills > 0
    assert_same_draws(resumed, alone)
