import pytest

from tests.job.builders import short_run, write_vcf


@pytest.fixture
def vcf(tmp_path):
    return write_vcf(tmp_path / "in.vcf")


@pytest.fixture
def run(tmp_path):
    return tmp_path / "run"


@pytest.fixture
def finished(vcf, run):
    return short_run(vcf, run)
