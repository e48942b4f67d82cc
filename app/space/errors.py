"""Why a query has no answer."""

from app.errors import UserError


class BadQuery(UserError):
    """The query is malformed, past a limit, or has no direction."""


class UnknownTerm(UserError):
    def __init__(self, text: str, lang: str, suggestions: list[str]) -> None:
        super().__init__(f"No term matches {text!r} in language {lang!r}.")
        self.text = text
        self.suggestions = suggestions


class UnknownSpace(UserError):
    pass


class Unavailable(UserError):
    """The space exists, but has no whole build to answer from."""
