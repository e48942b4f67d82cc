"""Builds stored by earlier releases still give the answers that they gave then."""

import json
import shutil
from pathlib import Path

import pytest

from app.store.folder import DataFolder
from app.store.manifest import FORMAT
from tests.operations.support import served
from tests.support import run, serving, wait_until


def assert_holds(answer, expected):
    """An answer may gain fields over the releases, and its numbers may round differently."""
    if isinstance(expected, dict):
        for field in expected:
            assert_holds(answer[field], expected[field])
    elif isinstance(expected, list):
        for pair in zip(answer, expected, strict=True):
            assert_holds(*pair)
    else:
        assert answer == pytest.approx(expected, abs=1e-5)


@pytest.mark.parametrize("version", range(1, FORMAT + 1))
def test_a_stored_build_answers_as_it_did_before_and_after_an_upgrade(data, version):
    shutil.copytree(Path(__file__).parent / "formats" / str(version), data)
    expected = json.loads((data / "answers.json").read_bytes())

    with serving(data) as server:
        assert_holds({query: server.get(query) for query in expected}, expected)

        run("upgrade", data=data)
        spaces = DataFolder(data).registry().spaces
        wait_until(lambda: served(server.client) == {name: spaces[name].current for name in spaces})

        assert_holds({query: server.get(query) for query in expected}, expected)
