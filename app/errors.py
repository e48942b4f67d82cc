"""The one kind of failure that is shown as a message, without a traceback."""


class UserError(Exception):
    """Something the user can put right. The message names the cause and the fix."""
