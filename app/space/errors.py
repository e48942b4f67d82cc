"""Why a query has no answer."""

from collections.abc import Callable, Sequence

from app.errors import UserError


class BadQuery(UserError):
    """The query is malformed, past a limit, or has no direction."""


class UnknownTerm(UserError):
    def __init__(
        self, text: str, lang: str, suggest: Callable[[], list[str]], words: Sequence[str] = ()
    ) -> None:
        """`words` are those that keep a phrase from being composed."""
        cause = f" Of its words, the space lacks {', '.join(map(repr, words))}." if words else ""
        super().__init__(f"No term matches {text!r} in language {lang!r}.{cause}")
        self.text = text
        self.suggest = suggest
        self.suggestions: list[str] | None = None


class UnknownSpace(UserError):
    pass


class Unavailable(UserError):
    """The space exists, but has no whole build to answer from."""


def with_suggestions(error: UserError) -> UserError:
    """Suggestions cost a hundred lookups, so they are found only for an error that is shown."""
    if isinstance(error, UnknownTerm) and error.suggestions is None:
        error.suggestions = error.suggest()
    return error
