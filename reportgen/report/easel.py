"""A figure is drawn when a format first wants it or, if a run has an assistant, there and meanwhile."""

from collections.abc import Callable
from concurrent.futures import BrokenExecutor
from contextlib import suppress
from dataclasses import replace
from functools import cache, partial, wraps
from inspect import unwrap
from threading import Lock
from typing import Any, ParamSpec

from reportgen.processes import assistant
from reportgen.report.document import Drawing
from reportgen.report.templating import OURS, THEME, theme, using

Given = ParamSpec("Given")

_matplotlib = Lock()  # Its settings are global.


def deferred(draw: Callable[Given, str]) -> Callable[Given, Drawing]:
    @wraps(draw)
    def begin(*arguments: Given.args, **options: Given.kwargs) -> Drawing:
        task, begun = partial(_draw, begin, theme(), arguments, options), None
        with suppress(BrokenExecutor):
            if pool := assistant.get():
                begun = pool.submit(task)

        @cache
        def finish() -> str:
            with suppress(BrokenExecutor):
                if begun:
                    return begun.result()
            return task()

        return finish

    return begin


def _draw(named: Callable[..., Drawing], colours: dict[str, str], arguments: Any, options: Any) -> str:
    """Pickle finds a function by its name, which the decorated one has taken."""
    with _matplotlib, using(replace(OURS, values={THEME: colours})):
        return str(unwrap(named)(*arguments, **options))
