"""A route, declared as a plain function of a space and a query."""

from collections.abc import Callable, Collection
from typing import Any, TypeVar, get_args, get_origin, get_type_hints
from urllib.parse import unquote_plus

from app.space.errors import BadQuery

Function = TypeVar("Function", bound=Callable[..., Any])


class Endpoint:
    """`function(space, query, **path)`, on one method of one path.

    With `varying`, it is `function(space, queries)`, and gives an answer or an error for each. It
    then gets together those waiting queries that differ in the `varying` parameters alone.
    """

    def __init__(
        self,
        method: str,
        path: str,
        tag: str,
        function: Callable[..., Any],
        varying: Collection[str],
    ) -> None:
        self.method, self.path, self.tag = method, path, tag
        self.function, self.varying = function, varying
        hints = get_type_hints(function)
        if varying:  # list[Query] and list[Answer | UserError]
            self.model, self.answer = (
                get_args(hints["queries"])[0],
                get_args(*get_args(hints["return"]))[0],
            )
        else:
            self.model, self.answer = hints["query"], hints["return"]
        fields = self.model.model_fields
        self._lists = {name for name in fields if get_origin(fields[name].annotation) is list}

    def parameters(self, query_string: bytes) -> dict[str, Any]:
        found: dict[str, Any] = {}
        try:
            for pair in filter(None, query_string.decode().split("&")):
                name, _, value = pair.partition("=")
                if "%" in pair or "+" in pair:
                    name, value = (unquote_plus(part, errors="strict") for part in (name, value))
                if name in self._lists:
                    found.setdefault(name, []).append(value)
                elif found.setdefault(name, value) != value:
                    raise BadQuery(f"{name[:40]}: Give this once. To ask for several, use POST.")
        except UnicodeDecodeError as error:
            raise BadQuery("The query string is not percent-encoded UTF-8.") from error
        return found


class Routes(list[Endpoint]):
    def __init__(self, tag: str) -> None:
        self._tag = tag

    def get(self, path: str, varying: Collection[str] = ()) -> Callable[[Function], Function]:
        return self._adding("GET", path, varying)

    def post(self, path: str) -> Callable[[Function], Function]:
        return self._adding("POST", path)

    def _adding(
        self, method: str, path: str, varying: Collection[str] = ()
    ) -> Callable[[Function], Function]:
        def add(function: Function) -> Function:
            self.append(Endpoint(method, path, self._tag, function, varying))
            return function

        return add
