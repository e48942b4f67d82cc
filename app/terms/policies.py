"""Terms, their URIs, and the choice between the three policies."""

import re
from typing import Literal, NamedTuple

from app.terms.forms import fold
from app.terms.lemmas import reduce

Policy = Literal["forms", "lemmas", "verbatim"]

# Builds record this. Raise it whenever a policy would give some text another term.
POLICY_VERSION = 1

LONGEST_TERM = 256
LANGUAGE = r"[a-z]{2,3}(?:-[a-z0-9]{2,8})*"
_URI = re.compile(rf"/c/({LANGUAGE})/(.+)", re.DOTALL)
_SENSE = re.compile(r"(?<=.)/[nvasr](?:/.*)?$")  # ConceptNet's part of speech, and what follows


class Term(NamedTuple):
    lang: str
    name: str

    @property
    def uri(self) -> str:
        return f"/c/{self.lang}/{self.name}"


def standardize(text: str, lang: str, policy: Policy) -> Term:
    """The term for plain text in `lang`, or for a ConceptNet URI, which names its own language."""
    if "/c/" in text and (uri := _URI.fullmatch(text.lstrip())):
        lang, text = uri.groups()
        if policy != "verbatim" and "/" in text:
            text = _SENSE.sub("", text.rstrip())
    if policy == "verbatim":
        return Term(lang, text)
    form = fold(text)
    return Term(lang, reduce(form, lang) if policy == "lemmas" else form)


def is_term(text: str) -> bool:
    # SQLite would cut a name short at a NUL, and find another term.
    return len(text) <= LONGEST_TERM and "\0" not in text
