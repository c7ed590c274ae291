"""The exception whose message is meant for the user."""

from importlib.util import find_spec


class UserError(Exception):
    """A fault in the user's files, settings or machine. The message names the cause and the fix."""


def require_extra(extra: str, *modules: str) -> None:
    """Refuse before any work if `modules`, which the optional `extra` installs, are missing."""
    if missing := [module for module in modules if find_spec(module) is None]:
        raise UserError(
            f'This needs {missing[0]}. Install the {extra} extra; in a clone: pip install ".[{extra}]"'
        )
