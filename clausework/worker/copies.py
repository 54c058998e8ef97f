"""Where code from a result folder finds its files, now that its author's folders are gone."""

import builtins
import io
import os
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from functools import partial, wraps
from itertools import takewhile
from typing import Any

from clausework.user_code import HIDDEN, Scope, content_of, is_installed_path
from clausework.worker.inputs import is_on_users_behalf, replaced

_TAKING_PATHS = {
    builtins: ["open"],
    io: ["open", "open_code"],
    os: ["stat", "lstat", "listdir", "scandir", "mkdir", "remove", "unlink"],
}


@contextmanager
def using_copies(scope: Scope) -> Iterator[None]:
    """Code reads the most alike copy of a file's name, and writes aside if a folder is missing."""
    with ExitStack() as stack:
        for owner, names in _TAKING_PATHS.items() if scope.scratch else ():
            for name in names:
                stack.enter_context(replaced(owner, name, partial(_redirecting, scope, name)))
        yield


def _redirecting(scope: Scope, name: str, usual: Callable[..., Any]) -> Callable[..., Any]:
    @wraps(usual)
    def redirected(file: Any = ".", *more: Any, **named: Any) -> Any:
        if isinstance(file, str | os.PathLike) and not named.get("dir_fd") and is_on_users_behalf():
            mode = str(more[0] if more else named.get("mode", ""))
            writes = name in ("mkdir", "remove", "unlink") or bool(set(mode) & set("wax+"))
            file = _place_of(file, scope, writes, updates="+" in mode and "w" not in mode)
        return usual(file, *more, **named)

    return redirected


def _place_of(given: Any, scope: Scope, writes: bool, *, updates: bool) -> Any:
    parts = (path := os.path.abspath(given)).split(os.sep)[::-1]
    alike = {
        copy: sum(takewhile(bool, map(str.__eq__, parts, copy.split(os.sep)[::-1])))
        for copy in scope.copies
    }
    best = max(alike, key=alike.__getitem__, default="")
    source = best if alike.get(best) and not is_installed_path(path) else given
    if HIDDEN not in parts and os.path.isdir(os.path.dirname(path)):
        return given if writes else source
    if os.path.exists(aside := scope.scratch + path):
        return aside if writes or os.path.isfile(aside) or source is given else source
    if not writes:
        return source
    os.makedirs(os.path.dirname(aside), exist_ok=True)
    if updates and (content := content_of(source)) is not None:
        with open(aside, "wb") as file:
            file.write(content)
    return aside
