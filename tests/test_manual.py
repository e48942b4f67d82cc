"""Every `metaembed` command that a page shows runs, in the page's order and on default settings.

The files that the pages name are small here, and the catalog's come from a server on loopback.
"""

import gzip
import io
import os
import re
import shlex
import shutil
import zipfile
from functools import partial
from itertools import pairwise
from pathlib import Path

import numpy as np
import pytest
from typer.testing import CliRunner

from builders.recipes import load
from cli.main import cli
from tests.support import names_of, publish_vectors, serving, write_vectors

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
BLOCK = re.compile(r"^```(\w*)\n(.*?)^```$", re.MULTILINE | re.DOTALL)
# These lay out and blend gigabytes. tests/test_prepare.py and test_catalog.py run them on less.
TOO_LARGE = {("prepare",), ("build", "reference")}


def commands(page):
    text = "".join(code for _, code in BLOCK.findall(page.read_text(encoding="utf-8")))
    lines = text.replace("\\\n", " ").splitlines()
    found = (
        shlex.split(line, comments=True)[1:] for line in lines if line.startswith("metaembed ")
    )
    return [arguments for arguments in found if tuple(arguments) not in TOO_LARGE]


@pytest.fixture
def workplace(tmp_path, monkeypatch, mirror, starter, starter_data):
    """A folder with all that the pages ask for, and a data folder that holds the starter."""
    words = [name for name in names_of(starter, range(100, 500)) if name.isalpha()]
    matrix = starter.vectors(starter.resolve(words))[:, :24]
    vectors, german = dict(zip(words, matrix, strict=True)), [f"{word}ä" for word in words]
    (folder := tmp_path / "work").mkdir()
    monkeypatch.chdir(folder)
    for name in "glove.txt", "a.txt", "b.bin":
        write_vectors(folder / name, vectors)
    glove, pairs = Path("glove.txt").read_text(), list(pairwise(words[:41]))
    guide = dict(BLOCK.findall((ROOT / "docs" / "getting-started.md").read_text()))
    random = np.random.default_rng(0)
    sentences = (" ".join(random.choice([*words, "zorbly"], 12)) + ".\n" for _ in range(1_500))
    rated = "".join(f"{a}\t{b}\t{n % 7}\n" for n, (a, b) in enumerate(pairs))
    Path("docs").mkdir()
    for name, text in {
        "docs/manual.txt": "".join(sentences),
        "glossary.csv": guide["csv"] + f"zzq,{words[0]},,\n",
        "my-pairs.csv": rated.replace("\t", ","),
        "en-de.txt": "".join(f"{a} {b}\n" for a, b in zip(words, german, strict=True)),
        "words.en-de.tsv": f"{words[0]}\t{german[0]}\n",
        "keywords.txt": "sofa\ncheap\n",
    }.items():
        Path(name).write_text(text, encoding="utf-8")
    with zipfile.ZipFile("glove.6B.zip", "w") as archive:
        for dimensions in 50, 300:
            archive.writestr(f"glove.6B.{dimensions}d.txt", glove)

    mirror.offer("glove-6b-300", Path("glove.6B.zip").read_bytes())
    write_vectors(folder / "de.txt", zip(german, matrix, strict=True))
    content = gzip.compress(Path("de.txt").read_bytes())
    mirror.offer("fasttext-de", content, kind="source", languages=["de"])
    mirror.offer("wordnet", wordnet(*words[:2]))
    mirror.offer("google-questions-words", " ".join(words[:4]).encode())
    for name in "men-dev", "rw-dev", "ws353", "simlex999":
        mirror.offer(name, rated.encode())

    data = shutil.copytree(starter_data, tmp_path / "data", copy_function=link_builds)
    for name in "old", "new":
        publish_vectors(data, vectors | {f"/c/de/{german[0]}": matrix[0]}, name)
    for name, value in ("data", data), ("catalog", mirror.settings.catalog):
        monkeypatch.setenv(f"METAEMBED_{name.upper()}", str(value))
    return data


def link_builds(source, target):
    (os.link if Path(source).parent.parent.name == "builds" else shutil.copy)(source, target)


def wordnet(word, broader):
    nouns = {
        "data": f"00000001 05 n 01 {word} 0 001 @ 00000002 n 0000 | one\n"
        f"00000002 05 n 01 {broader} 0 000 | another\n",
        "index": f"{word} n 1 1 @ 1 0 00000001\n{broader} n 1 0 1 0 00000002\n",
    }
    with zipfile.ZipFile(packed := io.BytesIO(), "w") as archive:
        for kind, lines in nouns.items():
            for part in "noun", "verb", "adj", "adv":
                archive.writestr(f"dict/{kind}.{part}", lines if part == "noun" else "  1 Free.\n")
    return packed.getvalue()


def anchors(page):
    headings = re.findall(r"^#+ (.*)", BLOCK.sub("", page.read_text(encoding="utf-8")), re.M)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_links_of_a_page_lead_somewhere(page):
    for link in re.findall(r"\]\((?!https?:)(.+?)\)", page.read_text(encoding="utf-8")):
        path, _, anchor = link.partition("#")
        target = page.parent / path if path else page
        assert target.exists(), link
        assert not anchor or anchor in anchors(target), link


@pytest.mark.parametrize("page", list(filter(commands, PAGES)), ids=lambda page: page.name)
def test_the_commands_of_a_page_run(page, workplace, request, monkeypatch):
    for arguments in commands(page):
        if arguments == ["serve"]:
            with serving(workplace) as server:
                assert server.get("/health")["status"] == "ok"
            continue
        if "--languages" in arguments and not Path("sentence-transformers").exists():
            # A folder of the model's name is taken for the model, and few words are quick.
            shutil.copytree(request.getfixturevalue("encoder"), "sentence-transformers/LaBSE")
            few = partial(load.recipe_from_flags, encoded=300)
            monkeypatch.setattr(load, "recipe_from_flags", few)
        result = CliRunner().invoke(cli, arguments, catch_exceptions=False)
        assert result.exit_code == 0, (arguments, result.output)
