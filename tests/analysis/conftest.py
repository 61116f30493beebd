import pytest

from tests.analysis.simulated import posterior_of, simulate_result


@pytest.fixture(scope="session")
def posterior():
    return posterior_of(simulate_result())


@pytest.fixture(scope="session")
def ancient():
    """Haplotypes 6 and 7 are 900 generations old."""
    return posterior_of(simulate_result(num_draws=3, ancient=900.0, seed=2))


@pytest.fixture(scope="session")
def genome(posterior):
    """Two autosomes, of which one starts at position 0, and an X."""
    return posterior_of(
        posterior.result,
        simulate_result(contig="3", start=0, end=5000, seed=3),
        simulate_result(contig="chrX", start=12_345, end=17_000, seed=4),
    )
