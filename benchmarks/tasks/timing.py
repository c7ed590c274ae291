"""The clocks that both sides are timed with. It needs nothing but the standard library."""

import json
import sys
import time
from pathlib import Path

ANSWER_FILE = "answer.json"
WARM_UP_STEPS = 3


def seconds(function, *arguments):
    start = time.perf_counter()
    function(*arguments)
    return time.perf_counter() - start


class StepClock:
    """Ticks at the end of each training step, and stops the training after `steps` warm ones."""

    class Done(BaseException):
        pass

    def __init__(self, steps):
        self.steps, self.ticks = steps, []

    def tick(self, *_):
        cuda = sys.modules["torch"].cuda
        if len(self.ticks) + 1 in (WARM_UP_STEPS, WARM_UP_STEPS + self.steps) and cuda.is_initialized():
            cuda.synchronize()
        self.ticks.append(time.perf_counter())
        if len(self.ticks) == WARM_UP_STEPS + self.steps:
            raise self.Done

    def steps_per_second(self):
        return self.steps / (self.ticks[-1] - self.ticks[-1 - self.steps])


def answer(tasks):
    """Run the task that the command line names. Its result goes to a file, as libraries print freely."""
    Path(ANSWER_FILE).write_text(json.dumps(tasks[sys.argv[1]](**json.loads(sys.argv[2]))))
