"""The OpenAPI document, drawn from the routes' annotations when it is first asked for."""

from collections.abc import Sequence
from inspect import Parameter, Signature, cleandoc
from typing import Annotated, Any

from fastapi import Body, FastAPI, Path, Query
from fastapi.openapi.utils import get_openapi
from fastapi.routing import APIRoute
from pydantic import TypeAdapter

from app.api.answers import Problem
from app.api.endpoints import Endpoint
from app.api.problems import MEDIA_TYPE

_PROBLEM = {"content": {MEDIA_TYPE: {"schema": {"$ref": "#/components/schemas/Problem"}}}}
_PROBLEMS = {
    "404": "An unknown term or space",
    "422": "A malformed query, or one past a limit",
    "429": "Too many queries are waiting; see Retry-After",
    "4XX": "Any other fault in the request",
}


def document(app: FastAPI, endpoints: Sequence[Endpoint], *, keyed: bool) -> dict[str, Any]:
    routes = [*map(_documented, endpoints), *app.routes]
    schema = get_openapi(title=app.title, version=app.version, summary=app.summary, routes=routes)
    models = schema["components"]["schemas"]
    models["Problem"] = TypeAdapter(Problem).json_schema()
    del models["HTTPValidationError"], models["ValidationError"]
    for path in schema["paths"].values():
        for operation in path.values():
            responses = operation["responses"]
            responses |= {code: {"description": why} | _PROBLEM for code, why in _PROBLEMS.items()}
            responses.setdefault("503", {"description": "The space has no whole build"} | _PROBLEM)
    for endpoint in endpoints:
        if endpoint.method == "GET":
            _fill_in(schema["paths"][endpoint.path.replace(":path", "")]["get"], endpoint)
    schema["paths"]["/v1/models/{model}"]["get"]["parameters"][0]["example"] = "starter"
    if keyed:
        schema["components"]["securitySchemes"] = {"key": {"type": "http", "scheme": "bearer"}}
        schema["security"] = [{"key": []}]
    return schema


def _fill_in(operation: dict[str, Any], endpoint: Endpoint) -> None:
    """Swagger UI fills in its form from each parameter, not from the parameter's schema."""
    (body,) = endpoint.model.model_json_schema().get("examples", [{}])
    for parameter in operation["parameters"]:
        if example := parameter["schema"].get("examples", [body.get(parameter["name"])])[0]:
            parameter["example"] = example


def _documented(endpoint: Endpoint) -> APIRoute:
    """The route that FastAPI would serve for this function, for its description alone."""
    annotations = {
        "query": Annotated[endpoint.model, Query() if endpoint.method == "GET" else Body()]
    }
    if "{uri:path}" in endpoint.path:
        annotations["uri"] = Annotated[str, Path(examples=["c/en/tea"])]

    def signature() -> None: ...

    signature.__signature__ = Signature(  # type: ignore[attr-defined]
        [Parameter(name, Parameter.KEYWORD_ONLY, annotation=a) for name, a in annotations.items()]
    )
    summary, _, description = cleandoc(endpoint.function.__doc__ or "").partition("\n\n")
    return APIRoute(
        endpoint.path,
        signature,
        methods=[endpoint.method],
        operation_id=f"{endpoint.method.lower()}_{endpoint.function.__name__}",
        summary=summary,
        description=description,
        tags=[endpoint.tag],
        response_model=endpoint.answer,
        responses={304: {"description": "The ETag holds"}} if endpoint.method == "GET" else {},
    )
