"""Batches in which each item succeeds or fails alone. A GET is a batch of one."""

from collections.abc import Callable, Sequence
from itertools import chain, islice
from typing import TypeVar

from app.api import limits
from app.api.answers import Failure
from app.api.problems import problem
from app.api.requests import WithLookup
from app.errors import UserError
from app.space.lookup import Outcome, Resolved
from app.space.space import Space

Item = TypeVar("Item")
Result = TypeVar("Result")


def look_up(space: Space, texts: Sequence[str], options: WithLookup) -> list[Outcome]:
    most = limits.GUESSES_IN_REQUEST if options.lookup == "guess" else limits.TERMS_IN_REQUEST
    limits.within(len(texts), most, "terms")
    return space.resolve_each(texts, options.lang, options.lookup)


def look_up_groups(
    space: Space, groups: Sequence[Sequence[str]], options: WithLookup
) -> list[list[Resolved] | UserError]:
    """Each group's terms, or its first failure."""
    outcomes = iter(look_up(space, list(chain.from_iterable(groups)), options))
    found = [list(islice(outcomes, len(group))) for group in groups]
    return [next((o for o in group if isinstance(o, UserError)), group) for group in found]  # type: ignore[misc]


def together(
    items: Sequence[Item | UserError], answer: Callable[[list[Item]], Sequence[Result]]
) -> list[Result | UserError]:
    """Answer all sound items in one call, and keep each failure in its place."""
    sound = [item for item in items if not isinstance(item, UserError)]
    results = iter(answer(sound) if sound else ())
    return [item if isinstance(item, UserError) else next(results) for item in items]


def reported(results: Sequence[Result | UserError]) -> list[Result | Failure]:
    return [Failure(error=problem(r)) if isinstance(r, UserError) else r for r in results]


def only(results: Sequence[Result | UserError]) -> Result:
    if isinstance(results[0], UserError):
        raise results[0]
    return results[0]
