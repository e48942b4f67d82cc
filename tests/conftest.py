import os
import shutil
import string

import pytest
from filelock import FileLock
from hypothesis import settings
from playwright.sync_api import sync_playwright

from tests.mirror import Mirror
from tests.support import open_space, run, serving

settings.register_profile("seeded", derandomize=True, database=None, deadline=None)
settings.load_profile("seeded")


@pytest.fixture(autouse=True, scope="session")
def _own_folders(tmp_path_factory):
    """Keep the tests away from the developer's spaces, cache and settings."""
    with pytest.MonkeyPatch.context() as patch:
        for name in [name for name in os.environ if name.startswith("METAEMBED_")]:
            patch.delenv(name)
        patch.setenv("METAEMBED_DATA", str(tmp_path_factory.mktemp("default-data")))
        patch.setenv("METAEMBED_CACHE", str(tmp_path_factory.mktemp("default-cache")))
        yield


@pytest.fixture
def data(tmp_path):
    """An empty data folder."""
    return tmp_path / "data"


@pytest.fixture
def mirror(tmp_path, monkeypatch):
    """A server on loopback, and settings whose whole catalog points to it."""
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.setattr("builders.inputs.download.PAUSES", (0, 0, 0))
    with Mirror(tmp_path).running() as server:
        yield server


@pytest.fixture(scope="session")
def starter_data(tmp_path_factory, worker_id):
    """A data folder that holds the starter. Tests only read it, so parallel ones share it."""
    own = tmp_path_factory.getbasetemp()
    folder = (own if worker_id == "master" else own.parent) / "starter-data"
    with FileLock(folder.with_suffix(".lock")):
        run("build", "starter", data=folder)  # returns at once for all but the first
    return folder


@pytest.fixture(scope="session")
def starter(starter_data):
    return open_space(starter_data, "starter")


@pytest.fixture(scope="session")
def starter_server(starter_data):
    with serving(starter_data) as server:
        yield server


@pytest.fixture(scope="session")
def encoder(tmp_path_factory):
    """A folder with a tiny untrained model, which tells capitals from small letters."""
    pytest.importorskip("sentence_transformers")
    from transformers import BertConfig, BertModel, BertTokenizer, set_seed

    folder, letters = tmp_path_factory.mktemp("encoder"), string.ascii_letters
    tokens = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *letters, *(f"##{c}" for c in letters)]
    vocabulary = {token: number for number, token in enumerate(tokens)}
    BertTokenizer(vocabulary, do_lower_case=False).save_pretrained(folder)
    sizes = {"hidden_size": 12, "intermediate_size": 12, "num_hidden_layers": 1}
    set_seed(0)
    BertModel(BertConfig(vocab_size=len(tokens), **sizes)).save_pretrained(folder)
    return str(folder)


@pytest.fixture(scope="module")
def browser():
    """Not for the session: while Playwright runs, no other test can start an event loop."""
    if not (chromium := shutil.which("chromium") or shutil.which("chromium-browser")):
        (pytest.fail if "CI" in os.environ else pytest.skip)("Chromium is not on PATH")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium)
        yield browser.new_context(permissions=["clipboard-read", "clipboard-write"])
        browser.close()
