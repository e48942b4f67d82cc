"""The limits on a request. docs/api.md states them."""

from app.space.errors import BadQuery

URL_BYTES = 16_384
BODY_BYTES = 16 * 1024 * 1024
BODY_SECONDS = 30
K = 1_000
BATCH = 4_096
TERMS_IN_LIST = 1_000
TERMS_IN_SUM = 100
CANDIDATES = 10_000
TERMS_IN_REQUEST = 25_000
RESULTS_IN_REQUEST = 250_000
COMPARISONS_IN_REQUEST = 1_000_000_000  # queries times the terms that exact search scans
CHARACTERS_IN_TEXT = 100_000
CHARACTERS_TO_EMBED = 4_000_000
FAILURES_WITH_SUGGESTIONS = 100
CPU_SECONDS = 10  # for each of a request's steps, whose cost no count can foretell


def within(amount: int, limit: int, what: str) -> None:
    if amount > limit:
        raise BadQuery(f"This request has {amount:,} {what}; the limit is {limit:,}. Split it up.")
