"""Products with stored rows are NumPy's, in either precision and at any width."""

import faiss
import numpy as np
import pytest

from app.store.matrix import Matrix


@pytest.mark.parametrize("kind", ["Flat", "SQfp16"])
@pytest.mark.parametrize("width", [1, 5, 8, 9, 15, 256, 300])
def test_products(tmp_path, kind, width):
    random = np.random.default_rng(0)
    vectors = random.normal(size=(50, width)).astype(np.float16).astype(np.float32)
    index = faiss.index_factory(width, kind, faiss.METRIC_INNER_PRODUCT)
    index.add(vectors)
    faiss.write_index(index, str(tmp_path / "index.faiss"))
    matrix, query = Matrix(tmp_path / "index.faiss"), random.normal(size=width).astype(np.float32)

    for rows in slice(None), slice(7, 20), np.array([49, 0, 3, 3, 8]), np.empty(0, np.int64):
        np.testing.assert_allclose(matrix.products(rows, query), vectors[rows] @ query, atol=1e-4)
        np.testing.assert_array_equal(matrix.read(rows), vectors[rows])
