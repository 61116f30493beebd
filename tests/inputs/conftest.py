import pytest

from tests.inputs.builders import vcf_text


@pytest.fixture
def write(tmp_path):
    def write(name, contents):
        path = tmp_path / name
        path.write_bytes(contents if isinstance(contents, bytes) else contents.encode())
        return path

    return write


@pytest.fixture
def vcf(write):
    return lambda *records, **header: write("in.vcf", vcf_text(records, **header))
