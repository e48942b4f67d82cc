"""The explorer: one static page at `/`, which calls the routes as any client does."""

from pathlib import Path

from fastapi import FastAPI, HTTPException, Request, Response
from fastapi.responses import RedirectResponse

# Not `mimetypes`: on Windows it may call a script plain text, which a browser will not run.
_MEDIA_TYPES = {
    ".html": "text/html",
    ".css": "text/css",
    ".js": "text/javascript",
    ".svg": "image/svg+xml",
}
_HEADERS = {
    # With trusted types required, the browser itself refuses to parse any string as markup.
    "Content-Security-Policy": "default-src 'none'; script-src 'self'; style-src 'self'; "
    "img-src 'self'; connect-src 'self'; base-uri 'none'; form-action 'none'; "
    "frame-ancestors 'none'; require-trusted-types-for 'script'",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "no-referrer",
    "Cache-Control": "no-cache",
}


def mount(app: FastAPI) -> None:
    files = {
        path.name: (path.read_bytes(), _MEDIA_TYPES[path.suffix])
        for path in Path(__file__).parent.iterdir()
        if path.suffix in _MEDIA_TYPES
    }

    async def file(request: Request) -> Response:
        name = request.path_params.get("name", "index.html")
        if name not in files:
            raise HTTPException(404)
        content, media_type = files[name]
        return Response(content, headers=_HEADERS, media_type=media_type)

    async def add_slash(request: Request) -> Response:
        """Relative URLs resolve against `/prefix/`, but not against `/prefix`."""
        return RedirectResponse(f"{request.url.path}/?{request.url.query}".removesuffix("?"))

    for path, endpoint in {"/": file, "/explorer/{name}": file, "": add_slash}.items():
        app.add_api_route(path, endpoint, methods=["GET", "HEAD"], include_in_schema=False)
