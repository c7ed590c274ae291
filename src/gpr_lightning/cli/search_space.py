"""What a search varies: the experiment's ranges, changed by the command's."""

from gpr_lightning.cli.arguments import Arguments, parse
from gpr_lightning.errors import UserError
from gpr_lightning.settings.search import Interval, SearchSettings, Space


def search_space(settings: SearchSettings, given: Arguments) -> Space:
    """A list or an interval in the command is searched too, and a single value takes its setting out."""
    own = parse(list(settings.space))
    space = {key: values for key, values in _ranges(own).items() if key not in given.axes} | _ranges(given)
    if not space:
        raise UserError('There is nothing to search. Add a range, as in "recipe.warmup=interval(0,0.2)".')
    for key, values in space.items():
        if key == "seed" or key.startswith("data"):
            raise UserError(f"A search cannot vary {key}: its trials could not be compared.")
        if isinstance(values, Interval) and not (
            values.low < values.high and (values.low > 0 or not values.log)
        ):
            raise UserError(f"The interval of {key} must rise, and start above 0 if it is logarithmic.")
    return space


def corners(space: Space) -> list[list[str]]:
    """Sets of overrides that between them use every choice and both ends of every interval."""
    ends = {key: values[:2] if isinstance(values, Interval) else values for key, values in space.items()}
    return [
        [f"{key}={values[min(index, len(values) - 1)]}" for key, values in ends.items()]
        for index in range(max(map(len, ends.values())))
    ]


def _ranges(arguments: Arguments) -> Space:
    lists = {key: choices for key, choices in arguments.axes.items() if len(choices) > 1 and key != "seed"}
    choices = {key: [choice.partition("=")[2] for choice in choices] for key, choices in lists.items()}
    return {**choices, **arguments.intervals}
