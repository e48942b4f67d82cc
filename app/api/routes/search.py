"""/neighbors and /analogy."""

from collections.abc import Iterator, Sequence
from functools import partial
from operator import attrgetter
from typing import Annotated, TypeVar

from fastapi import APIRouter, Query

from app.api import batches, limits
from app.api.call import Call
from app.api.questions import Analogy, Neighbors, Question
from app.api.route import QueryRoute
from app.api.schemas.answers import (
    AnalogyAnswer,
    AnalogyAnswers,
    NeighborsAnswer,
    NeighborsAnswers,
    SearchedSpace,
)
from app.api.schemas.queries import (
    AnalogyBatch,
    AnalogyQuery,
    NeighborsBatch,
    NeighborsQuery,
    SearchOptions,
)
from app.errors import UserError
from app.space.queries import Probe, Scope
from app.space.resolved import Resolved

Result = TypeVar("Result")

router = APIRouter(route_class=QueryRoute, tags=["Search"])

_LONGEST_GATHERED = 100  # results; a longer search would hold up the rest of its group
_SEARCHES_AT_ONCE = 256
_RESULTS_AT_ONCE = 16_000
_options_of = attrgetter(*Scope.__slots__)


@router.get("/neighbors")
async def neighbors(query: Annotated[NeighborsQuery, Query()], call: Call) -> NeighborsAnswer:
    """The terms nearest to one term, or to a weighted sum of terms. The query is left out."""
    head, result = await _search(call, query, Neighbors(query.item(), query))
    return {**head, **result}


@router.post("/neighbors", response_model=NeighborsAnswers)
def neighbors_batch(query: NeighborsBatch, call: Call) -> bytearray:
    """Neighbours of many terms, sums or raw vectors, in order. An item that fails holds `error`."""
    return _search_each(call, query, [Neighbors(item, query) for item in query.queries])


@router.get("/analogy")
async def analogy(query: Annotated[AnalogyQuery, Query()], call: Call) -> AnalogyAnswer:
    """`a` is to `b` as `c` is to what? The terms nearest to b - a + c, those three left out."""
    head, result = await _search(call, query, Analogy((query.a, query.b, query.c), query))
    return {**head, **result}


@router.post("/analogy", response_model=AnalogyAnswers)
def analogy_batch(query: AnalogyBatch, call: Call) -> bytearray:
    """Many analogies, in order. An item that fails holds `error`."""
    questions = [Analogy((item["a"], item["b"], item["c"]), query) for item in query.queries]
    return _search_each(call, query, questions)


async def _search(
    call: Call, options: SearchOptions, question: Question[Result]
) -> tuple[SearchedSpace, Result]:
    """From a stored list if there is one, or else along with the waiting searches like it."""
    if options.candidates or options.exclude or options.exact or options.k > _LONGEST_GATHERED:
        work = partial(_search_alone, call, options, question)
        return await call.on_thread(work, bulk=options.exact)
    space, (head, scope) = call.space, _scope(call, options)
    probe = await call.with_terms(question.texts, options, partial(question.probe, space))
    if (hits := space.stored(probe, scope)) is None:
        key, search = (space, _options_of(scope)), partial(space.search, scope=scope)
        hits = await call.service.single.gather(key, search, probe)
    return head, question.result(probe.terms, hits)


def _search_alone(
    call: Call, options: SearchOptions, question: Question[Result]
) -> tuple[SearchedSpace, Result]:
    head, scope = _scope(call, options)
    terms = call.terms(question.texts, options, partial=scope.candidates is not None)
    (hits,) = call.space.search([question.probe(call.space, terms)], scope)
    return head, question.result(terms, hits)


def _search_each(
    call: Call, options: SearchOptions, questions: Sequence[Question[object]]
) -> bytearray:
    space, count = call.space, len(questions)
    space.check(options.scope())
    limits.within(count * options.k, limits.RESULTS_IN_REQUEST, "results (queries times k)")
    if options.exact and not options.candidates:
        scanned = count * min(space.manifest.terms, options.max_rank or space.manifest.terms)
        limits.within(scanned, limits.COMPARISONS_IN_REQUEST, "comparisons (queries times terms)")
    (head, scope), waiting = _scope(call, options), iter(questions)

    def probed(terms: list[Resolved] | UserError) -> tuple[Question[object], Probe] | UserError:
        question = next(waiting)
        try:
            return (
                terms if isinstance(terms, UserError) else (question, question.probe(space, terms))
            )
        except UserError as error:
            return error.with_traceback(None)

    def results(asked: list[tuple[Question[object], Probe]]) -> Iterator[object]:
        found = space.search([probe for _, probe in asked], scope)
        return (q.result(probe.terms, hits) for (q, probe), hits in zip(asked, found, strict=True))

    size = min(_SEARCHES_AT_ONCE, _RESULTS_AT_ONCE // (options.k + len(scope.exclude)))
    texts = [question.texts for question in questions]
    parts = batches.look_up(call, texts, options, size, partial=scope.candidates is not None)
    return batches.written(head, (batches.together([*map(probed, p)], results) for p in parts))


def _scope(call: Call, options: SearchOptions) -> tuple[SearchedSpace, Scope]:
    """Quick, unless there are terms to exclude or to rank."""
    head = SearchedSpace(space=call.space.name, build=call.space.build.id)
    scope = options.scope()
    has_candidates = "candidates" in options.model_fields_set
    if options.exclude or has_candidates:
        in_target = options.model_copy(update={"lang": options.target_lang or options.lang})
        outcomes = call.outcomes(options.exclude, in_target)
        scope.exclude = [term for term in outcomes if isinstance(term, Resolved)]
    if has_candidates:
        scope.candidates = call.outcomes(options.candidates, in_target, partial=True)
        pairs = zip(options.candidates, scope.candidates, strict=True)
        head["unknown_candidates"] = [text for text, o in pairs if not isinstance(o, Resolved)]
    return head, scope
