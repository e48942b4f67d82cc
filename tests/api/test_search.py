"""/neighbors and /analogy, and their options."""

import base64

import numpy as np
import pytest

from tests.api.oracle import assert_best, assert_problem, close_to, keyed, names
from tests.api.spaces import GERMAN

ROYAL = {"a": "man", "b": "king", "c": "woman"}


@pytest.mark.parametrize("k", [1, 10, 20, 21, 1000])  # twenty are stored
@pytest.mark.parametrize("options", [{}, {"exact": True}], ids=str)
def test_stored_and_searched_neighbors_are_gensims(served, k, options):
    for term in ("coffee", served.model.index_to_key[-1]):
        assert_best(served.neighbors(term=term, k=k, **options), served.ranking(term), k)


def test_k_above_the_vocabulary_gives_every_other_term_once(words):
    terms = set(words.model.index_to_key)
    assert sorted(names(words.neighbors(term="dog", k=1000))) == sorted(terms - {"dog"})
    for method in ("cosadd", "cosmul"):
        answers = words.get("/analogy", **ROYAL, k=1000, method=method)["answers"]
        assert sorted(names(answers)) == sorted(terms - set(ROYAL.values()))


def test_weighted_terms_are_summed(served):
    ranking = served.ranking("tea", ("milk", 0.5), negative=[("hot", -2)])
    single = served.get("/neighbors", positive=["tea", "milk@0.5"], negative="hot@2")
    item = {"positive": ["tea", "milk@0.5"], "negative": [{"term": "hot", "weight": 2}]}
    for answer in (single, *served.post("/neighbors", queries=[item])["results"]):
        assert_best(answer["neighbors"], ranking, 10)
        assert [(p["term"], p["weight"]) for p in answer["positive"]] == [("tea", 1), ("milk", 0.5)]
        assert [(p["term"], p["weight"]) for p in answer["negative"]] == [("hot", 2)]


def test_a_sum_leaves_out_all_of_its_many_terms(words):
    terms = names(words.neighbors(term="dog", k=40))
    assert_best(words.neighbors(positive=terms, k=5), words.ranking(*terms), 5)


def test_a_raw_vector_of_any_length_leaves_nothing_out(served):
    vector = served.model["tea"] + served.model["dog"] / 2
    forms = [(vector.astype(float) * scale).tolist() for scale in (1, 1e300, 1e-300)]
    forms.append(base64.b64encode(vector.astype("<f4").tobytes()).decode())
    for result in served.post("/neighbors", queries=[{"vector": v} for v in forms])["results"]:
        assert_best(result["neighbors"], served.ranking(vector), 10)


@pytest.mark.parametrize(
    ("item", "cause"),
    [
        ({"vector": [1, 2]}, "8 finite numbers"),
        ({"vector": [0] * 8}, "zero vector"),
        ({"vector": base64.b64encode(np.full(8, np.nan, "<f4").tobytes()).decode()}, "finite"),
        ({"vector": "né base64"}, "base64"),
        ({"vector": "AAAA"}, "base64"),
        ({"positive": ["tea@0"]}, "zero vector"),
        ({"term": "tea", "negative": ["hot"]}, "one of"),
        ({}, "one of"),
    ],
)
def test_an_item_without_a_direction_fails_alone(words, item, cause):
    failed, sound = words.post("/neighbors", queries=[item, {"term": "tea"}])["results"]
    assert failed["error"]["status"] == 422
    assert cause in failed["error"]["detail"]
    assert_best(sound["neighbors"], words.ranking("tea"), 10)


def test_cosadd_is_gensims(served):
    answers = served.get("/analogy", **ROYAL)["answers"]
    assert_best(answers, served.ranking("king", "woman", negative=["man"]), 10)


@pytest.mark.parametrize("candidates", [[], ["queen", "tea", "dog", "king"]])
def test_cosmul_is_gensims(served, candidates):
    ranking = served.cosmul_ranking(**ROYAL)
    ranking = [p for p in ranking if p[0] in candidates] if candidates else served.scored(ranking)
    answers = served.get("/analogy", **ROYAL, method="cosmul", candidates=candidates)["answers"]
    assert_best(answers, ranking, 10)


def test_target_lang_translates(words):
    hits = words.neighbors(term="dog", target_lang="de")
    assert hits[0]["uri"] == "/c/de/hund"
    assert_best(hits, keyed(GERMAN).most_similar(words.model["dog"]), 10)
    assert_problem(words.ask("/neighbors", term="dog", target_lang="fr"), 422, "It has: en, de.")
    assert_problem(words.ask("/neighbors", term="dog", target_lang="DE"), 422, "language code")


def test_distinct_leaves_out_the_forms_of_a_phrases_words(words):
    assert "dogs" in names(words.neighbors(term="hot dog", k=100))
    assert "dogs" not in names(words.neighbors(term="hot dog", k=100, distinct=True))


def test_results_are_in_the_querys_language(words):
    assert_best(words.neighbors(term="/c/de/hund"), keyed(GERMAN).most_similar("hund"), 10)
    answers = words.get("/analogy", a="man", b="king", c="/c/de/frau")["answers"]
    assert set(names(answers)) == set(GERMAN) - {"frau"}


@pytest.mark.parametrize("matching", [0, 3, 30])
@pytest.mark.parametrize("k", [10, 40])
def test_min_similarity_cuts_the_list_there(served, matching, k):
    ranking = served.similar("coffee")
    floor = (ranking[matching - 1][1] + ranking[matching][1]) / 2 if matching else 1
    hits = served.neighbors(term="coffee", k=k, min_similarity=floor)
    assert_best(hits, served.scored(ranking[:matching]), k)


@pytest.mark.parametrize("max_rank", [1, 8, 30, 10_000, 10**30])
def test_max_rank_never_leaves_the_list_short(served, max_rank):
    ranking = served.ranking("dog", restrict_vocab=min(max_rank, len(served.model)))
    assert_best(served.neighbors(term="dog", max_rank=max_rank), ranking, 10)


@pytest.mark.parametrize("k", [5, 1000])
@pytest.mark.parametrize("by_candidates", [False, True])
def test_distinct_keeps_the_best_form_of_each_lemma(words, k, by_candidates):
    ranking = words.ranking("dog")
    order = [name for name, _ in ranking]
    pairs = [("cat", "cats"), ("ice_cream", "icecream")]
    repeats = {max(pair, key=order.index) for pair in pairs} | (
        set() if by_candidates else {"dogs"}
    )
    hits = words.neighbors(term="dog", k=k, distinct=True, candidates=order * by_candidates)
    assert_best(hits, [pair for pair in ranking if pair[0] not in repeats], k)


def test_distinct_fills_a_long_list(real):
    terms = names(real.neighbors(term="run", k=1000, distinct=True))
    assert len(set(terms)) == 1000
    assert not {"runs", "running", "ran"} & set(terms)


def test_candidates_come_back_as_sent_and_none_fails_the_request(served):
    candidates = ["King", "", "tea", "zzqx", "x" * 5_000, "zzqx milk!", "TEA", "coffee"]
    rows = {0: "king", 2: "tea", 5: "milk", 6: "tea", 7: "coffee"}
    cosines = {index: served.model.similarity("coffee", row) for index, row in rows.items()}
    expected = [
        (i, candidates[i], close_to(cosines[i])) for i in sorted(rows, key=lambda i: -cosines[i])
    ]

    single = served.get("/neighbors", term="coffee zzqx", candidates=candidates)
    batch = served.post("/neighbors", queries=[{"term": "coffee"}], candidates=candidates)

    for hits in single["neighbors"], batch["results"][0]["neighbors"]:
        assert [(hit["index"], hit["text"], hit["score"]) for hit in hits] == expected
    assert single["query"]["match"] == "partial"
    assert single["unknown_candidates"] == batch["unknown_candidates"] == ["", "zzqx", "x" * 5_000]


def test_a_candidate_phrase_is_ranked_whole(words):
    (hit,) = words.neighbors(term="tea", candidates="lead singer")
    similarity = words.get("/similarity", a="tea", b="lead singer")["similarity"]
    assert (hit["term"], hit["similarity"]) == ("lead_singer", close_to(similarity))


def test_candidates_combine_with_the_other_filters(words):
    terms = [term for term in words.model.index_to_key if term != "dog"]
    hits = words.neighbors(term="dog", candidates=terms, max_rank=20, min_similarity=0, k=50)
    assert_best(hits, [pair for pair in words.ranking("dog", restrict_vocab=20) if pair[1] > 0], 50)
    hits = words.neighbors(term="dog", candidates=["katze", "Hund"], target_lang="de")
    assert [hit["uri"] for hit in hits] == ["/c/de/hund", "/c/de/katze"]


@pytest.mark.parametrize("candidates", [[], ["zzqx"]])
def test_no_known_candidate_gives_no_result(words, candidates):
    answer = words.post("/neighbors", queries=[{"term": "tea"}], candidates=candidates)
    assert answer["results"][0]["neighbors"] == []


def test_the_fringe_can_be_looked_up_and_is_shown_on_request(server):
    def neighbors(term, **options):
        return names(server.get("/neighbors", space="graph", term=term, **options)["neighbors"])

    usual, wider = neighbors("coffee", k=100), neighbors("coffee", k=100, fringe=True)
    assert "beverage" in usual
    assert set(wider) - set(usual) == {"mocha"}
    assert usual == [name for name in wider if name != "mocha"]
    assert neighbors("mocha", k=1) == ["coffee"]


def test_max_rank_needs_frequencies(server):
    response = server.client.get("/neighbors?space=graph&term=tea&max_rank=5")
    assert_problem(response, 422, "frequencies")
