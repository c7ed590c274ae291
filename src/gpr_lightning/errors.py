"""The exception whose message is meant for the user."""


class UserError(Exception):
    """A fault in the user's files, settings or machine. The message names the cause and the fix."""
