"""The steps that we add to the paper's ensemble."""

import numpy as np
import pytest

from app.errors import UserError
from tests.methods import plain
from tests.methods.plain import assert_same_cosines, assert_same_vectors, unit, units, uri
from tests.support import all_vectors, random_vectors

WORDS = units(random_vectors(["hot", "cold", "warm", "tea", "walk", "talk"], 6))


def numbered(count):
    return [f"w{number}" for number in range(count)]


def test_whitening_centres_and_takes_the_root_of_the_singular_values(ensemble):
    skewed = {t: unit(v * [4, 2, 1, 1] + 1) for t, v in random_vectors(numbered(1200), 4).items()}
    mean = np.mean(list(skewed.values()), axis=0)
    expected = plain.root_svd({term: vector - mean for term, vector in skewed.items()})
    assert_same_cosines(all_vectors(ensemble(skewed, whiten=True)), expected, atol=2e-3)


def test_linear_filling_recovers_a_rotated_source(ensemble):
    first = units(random_vectors(numbered(1000), 5))
    rotation = np.linalg.qr(np.random.default_rng(1).normal(size=(5, 5))).Q
    second = {term: first[term] @ rotation for term in numbered(900)}
    expected = {term: np.r_[vector, vector @ rotation] for term, vector in first.items()}
    actual = all_vectors(ensemble(first, second, fill="linear"))
    assert min(actual[f"/c/en/{term}"] @ unit(expected[term]) for term in first) > 0.9999


def test_relations_graphs_and_damping_weigh_the_edges(ensemble, edge_list):
    graphs = [
        edge_list([("hot", "warm", 1, "Synonym"), ("hot", "tea", 1)], weight=2),
        edge_list([("tea", "talk", 5)], "second.csv", weight=10),
    ]
    space = ensemble(WORDS, graphs=graphs, relations={"synonyms": 3}, damping=2)
    edges = [("hot", "warm", 6), ("hot", "tea", 2), ("tea", "talk", 10)]
    assert_same_vectors(all_vectors(space), plain.retrofit(WORDS, edges, 5, damping=2))


def test_antonyms_are_pushed_apart_by_how_close_they_lie(ensemble, edge_list):
    words = {
        "hot": unit([1, 0.2]),
        "cold": unit([1, -0.2]),
        "up": unit([0, 1]),
        "down": unit([1, -1]),
    }
    graph = edge_list([("hot", "cold", 1, "Antonym"), ("up", "down", 1, "Antonym")])
    push = 0.6 * (words["hot"] @ words["cold"] - 0.1) / 2
    moved = {
        "hot": words["hot"] - push * words["cold"],
        "cold": words["cold"] - push * words["hot"],
    }
    assert_same_vectors(all_vectors(ensemble(words, graphs=[graph], antonyms=0.6)), words | moved)


def test_inflections_follow_their_lemmas_and_keep_their_ending(ensemble, edge_list):
    words = WORDS | units(random_vectors(["walked", "talked"], 6, seed=1))
    space = ensemble(words, graphs=[edge_list([("walk", "tea", 1)])], affixes=True)
    expected = plain.retrofit(
        words, [("walk", "tea", 1), ("walked", "walk", 1), ("talked", "talk", 1)], 5
    )
    ending = (words["walked"] - words["walk"] + words["talked"] - words["talk"]) / 2
    for lemma in ("walk", "talk"):
        expected[f"{lemma}ed"] = 0.7 * expected[f"{lemma}ed"] + 0.3 * expected[lemma] + 0.7 * ending
    assert_same_vectors(all_vectors(space), expected)


def test_a_name_is_anchored(ensemble, edge_list):
    paris, city, anchor = unit([1, 0]), unit([0, 1]), 10
    graph = edge_list([("paris", "city", 1)])
    space = ensemble({"Paris": paris, "city": city}, graphs=[graph], anchor_names=True, steps=1)
    expected = {"paris": city + paris + anchor * paris, "city": paris + 2 * city}
    assert_same_vectors(all_vectors(space), expected)


def test_a_graphs_phrase_starts_from_its_words_and_ends_near_a_phrase_within_it(
    ensemble, edge_list
):
    words = dict(zip(["hot", "dog", "stand", "hot_dog", "kiosk"], np.eye(5), strict=True))
    graphs = [edge_list([("hot dog stand", "kiosk", 1)])]
    vectors = all_vectors(ensemble(words, graphs=graphs, affixes=True, steps=0))
    composed = unit(np.log([2, 3, 4]) @ np.eye(5)[:3])
    np.testing.assert_allclose(
        vectors[uri("hot_dog_stand")], unit(composed + words["hot_dog"]), 1e-5
    )


def test_a_misspelt_relation_is_refused(ensemble, edge_list):
    words, graphs = random_vectors(["cat", "fish"]), [edge_list([("cat", "fish", 1, "eats")])]
    ensemble(words, graphs=graphs, relations={"eats": 2, "IsA": 1})
    with pytest.raises(UserError, match="'Synonm' is no known relation"):
        ensemble(words, graphs=graphs, relations={"Synonm": 3})


def test_doubt_lowers_the_confidence_of_little_known_terms_and_moves_no_vector(ensemble, edge_list):
    terms = numbered(30_000)
    frequent, linked, stray = terms[9_000], *terms[-2:]
    graphs = [edge_list([(terms[0], "copy", 1), *((linked, other, 1) for other in terms[:63])])]
    words = random_vectors(terms, 8)
    trusting, doubting = (ensemble(words, graphs=graphs, doubt=d) for d in (0, 0.2))
    doubted, trusted = map(all_vectors, (doubting, trusting))
    assert_same_cosines(
        {uri(term): doubted[uri(term)] for term in ("copy", stray)},
        {term: trusted[uri(term)] for term in ("copy", stray)},
        atol=1e-3,
    )
    rare = np.log(3) / np.log(30)
    expected = {frequent: 1, stray: 1 - 0.35 * rare, linked: 1 - 0.14 * rare}
    expected["copy"] = 1 - 0.35 * rare * 0.9 - 0.1
    entries = doubting.build.find("en", list(expected))
    found = {entry.term.name: doubting.describe(entry)["confidence"] for entry in entries}
    assert found == pytest.approx(expected, abs=0.006)
    assert not trusting.manifest.has_confidence


@pytest.mark.parametrize(("stem", "derived"), [("kind", "unkind"), ("happy", "happily")])
def test_a_derivation_gains_its_affix_if_its_stem_is_related(ensemble, stem, derived):
    words = units({stem: [1, 0, 0], derived: [1, 1, 0], "ear": [0, 0, 1], "early": [0, 1, 0.1]})
    expected = words | {derived: words[derived] + 0.7 * (words[derived] - words[stem])}
    assert_same_vectors(all_vectors(ensemble(words, affixes=True)), expected)


def test_an_irregular_form_takes_the_ending_that_it_resembles(ensemble):
    stems = {"cat": [1, 0, 0, 0], "walk": [0, 1, 0, 0], "mouse": [1, 1, 0, 0]}
    words = units(stems | {"cats": [1, 0, 1, 0], "walked": [0, 1, 0, 1], "mice": [1, 1, 1, 0]})
    vectors = all_vectors(ensemble(words, affixes=True, steps=0))
    plural = (words["cats"] - words["cat"] + words["mice"] - words["mouse"]) / 2
    expected = unit(0.7 * words["mice"] + 0.3 * words["mouse"] + 0.7 * plural)
    np.testing.assert_allclose(vectors["/c/en/mice"], expected, atol=1e-5)


def test_german_nouns_are_not_names(blend, edge_list):
    words, graph = {"Hund": [1, 0], "Katze": [0, 1]}, edge_list([("hund", "katze", 1)])
    vectors = all_vectors(blend(words, lang="de", graphs=[graph], ensemble={"damping": 0}))
    expected = plain.retrofit(units(words), [("Hund", "Katze", 1)], 5)
    assert vectors["/c/de/hund"] @ vectors["/c/de/katze"] == pytest.approx(
        expected["Hund"] @ expected["Katze"], abs=1e-4
    )


def test_counterparts_are_not_pushed_apart(ensemble, edge_list):
    words = units({"king": [1, 0.2], "queen": [1, -0.2]})
    graph = edge_list([("king", "queen", 1, "Antonym"), ("queen", "king", 1, "CounterpartOf")])
    assert_same_vectors(all_vectors(ensemble(words, graphs=[graph], antonyms=0.6)), words)


def test_alternatives_are_not_pushed_apart_unless_another_graph_opposes_them(ensemble, edge_list):
    words = units({"coffee": [1, 0.2], "tea": [1, -0.2]})
    game = edge_list([("coffee", "tea", 1, "Antonym"), ("tea", "coffee", 1, "DistinctFrom")])
    assert_same_vectors(all_vectors(ensemble(words, graphs=[game], antonyms=0.6)), words)

    dictionary = edge_list([("coffee", "tea", 1, "Antonym")], "dictionary.csv")
    one, other = all_vectors(ensemble(words, graphs=[game, dictionary], antonyms=0.6)).values()
    assert one @ other < words["coffee"] @ words["tea"] - 0.05


def test_a_source_can_stay_silent_on_names(ensemble):
    cased, other = {"Paris": [1, 0], "city": [0, 1]}, {"paris": [1], "city": [1]}
    space = ensemble(cased, (other, {"names": False}))
    assert_same_vectors(all_vectors(space), {"paris": [1, 0, 0], "city": [0, 1, 1]})


@pytest.mark.parametrize("count", [1, 2, 5])
def test_the_default_ensemble_loses_no_term_of_a_tiny_source(blend, edge_list, count):
    terms = list(WORDS)[:count]
    sources = random_vectors(terms, 3), random_vectors([*terms, "extra"], 20)
    graph = edge_list([("hot", "scalding", 1)], curated=None)
    vectors = all_vectors(blend(*sources, method="ensemble", graphs=[graph]))
    assert set(vectors) == {f"/c/en/{term}" for term in [*terms, "extra", "scalding"]}
    assert vectors["/c/en/hot"] @ vectors["/c/en/scalding"] > 0.75
