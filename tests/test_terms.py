import unicodedata

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from app.terms import standardize
from app.terms.lemmas import lemma, root


def form(text):
    return standardize(text, "en", "forms").name


@pytest.mark.parametrize(
    ("name", "spellings"),
    [
        (
            "ice_cream",
            ["Ice Cream", "ice-cream", " ice  cream ", "/c/en/ice_cream/n", "ice\u00a0cream"],
        ),
        (
            "ice_cream",
            ["/c/en/ice_cream/n/wn/food", "/c/en/Ice_Cream/", "ice–cream", '"ice cream!"'],
        ),
        ("café", ["CAFÉ", "cafe\u0301", "ｃａｆé", "ca\u00adfé", "\ufeffcafé"]),
        ("don't", ["Don’t", "DONʼT", "DON´T", "don`t", "don´t"]),
        ("o'brien", ["O’Brien", "O'Brien"]),
        ("strasse", ["Straße", "STRASSE"]),
        ("istanbul", ["İstanbul", "ISTANBUL"]),
        ("dog", ["dog.", "(dog)", "'dog'", "¿dog?", "dog,"]),
        ("and_or", ["and/or"]),
        ("❤", ["❤\ufe0f"]),
    ],
)
def test_spellings_of_one_term(name, spellings):
    assert [form(spelling) for spelling in spellings] == [name] * len(spellings)


@pytest.mark.parametrize(
    "name",
    [
        "c",
        "c++",
        "c#",
        ".net",
        "vitamin_a",
        "1984",
        "-1",
        "3.14",
        "24/7",
        "$5",
        "dogs",
        "the",
        "to",
        "'s",
        ":)",
        "-",
        "_",
        "...",
        "🙂",
        "हिन्दी",
        "résumé",
        "\x85",
    ],
)
def test_forms_keep_what_has_meaning(name):
    assert form(name) == name
    assert form(f"/c/en/{name}") == name or name.isspace()


def test_a_uri_names_its_own_language():
    assert standardize("/c/de/Hund/n", "en", "forms") == ("de", "hund")
    assert standardize("Hund", "de", "forms").uri == "/c/de/hund"


@pytest.mark.parametrize(
    ("text", "name"),
    [
        ("Giving an example", "give_example"),
        ("to the mice", "mouse"),
        ("go to school", "go_to_school"),
        ("the", "the"),
        ("to", "to"),
        ("24 hours", "##_hour"),
        ("3.14", "#.##"),
        ("mp3", "mp3"),
    ],
)
def test_lemmas(text, name):
    assert standardize(text, "en", "lemmas").uri == f"/c/en/{name}"


def test_a_lemma_is_one_step_and_a_root_the_end_of_the_chain():
    assert (lemma("founded", "en"), root("founded", "en")) == ("found", "find")


def test_lemmas_leave_other_languages_inflected():
    assert standardize("die Katzen", "de", "lemmas").name == "die_katzen"


@pytest.mark.parametrize("key", ["SKU-12/B", "Two Words", "a/n", " x "])
def test_verbatim_keys_are_untouched(key):
    assert standardize(key, "en", "verbatim").name == key
    assert standardize(f"/c/en/{key}", "de", "verbatim") == ("en", key)


typed = st.text() | st.lists(
    st.sampled_from(
        [*"aAnİßé1 _-/.'’\"(),#+\u0301\u00a0\u200b", "the", "to", "dogs", "/c/en/", "saw"]
    )
).map("".join)


@pytest.mark.parametrize("policy", ["forms", "lemmas"])
@settings(max_examples=1500)
@given(text=typed)
@example(text="(-ice-)")
def test_a_term_is_its_own_standard_form(policy, text):
    term = standardize(text, "en", policy)
    assert standardize(term.name, term.lang, policy) == term
    assert not term.name or standardize(term.uri, "de", policy) == term


@given(
    text=st.text(st.characters(categories=["L", "M"]), min_size=1),
    how=st.sampled_from(["NFC", "NFD"]),
)
def test_unicode_form_makes_no_difference(text, how):
    assert form(unicodedata.normalize(how, text)) == form(text) or not form(text)
