import pytest

from tests.support import publish_vectors, random_vectors, serving


@pytest.fixture(scope="session")
def indexed_data(tmp_path_factory):
    """A data folder whose space, `test`, has every kind of file. Tests only read it."""
    folder = tmp_path_factory.mktemp("indexed") / "data"
    vectors = random_vectors((f"w{number}" for number in range(10_001)), dimensions=5)
    space = publish_vectors(folder, vectors, index={"exact_up_to": 10_000, "stored_terms": 10})
    assert space.manifest.segments[0].depths
    return folder


@pytest.fixture(scope="session")
def plain_server(indexed_data):
    """One worker, with the default settings."""
    with serving(indexed_data) as server:
        yield server
