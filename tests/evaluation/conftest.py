import pytest

from builders.evaluation.read import read_benchmark


@pytest.fixture
def read(tmp_path):
    """The benchmark that a file with this text holds."""

    def read(text, languages=("en", "en")):
        path = tmp_path / "benchmark.txt"
        path.write_bytes(text.encode())
        return read_benchmark(path, "benchmark", languages)

    return read
