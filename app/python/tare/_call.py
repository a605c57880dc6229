"""One call of the core: from a reply to a result, warnings or an exception."""

import errno
import json
import os
import re
import sys
import warnings
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import TypeVar

from tare import _core
from tare._arguments import Progress
from tare._progress import watch
from tare._records import Record
from tare._scratch import Scratch
from tare.results import Combination, Optimization, Saved, Verification

R = TypeVar("R", bound=Record)

# The core speaks of the command line's options. These arguments differ by more than the dashes.
_ARGUMENTS = {
    "dim": "dims",
    "measure": "measures",
    "no-verify": "verify=False",
    "set": "options",
    "shape": "shapes",
    "with": "with_passes",
}
_OPTION = re.compile(
    r"(?<![^ (])--(data-file-size|dim|image|inputs|keep|max-error|max-size|measure|no-verify|only"
    r"|runtime|set|shape|skip|storage|target|tolerance|with)\b"
)


class VerificationError(ValueError):
    """The new model does not compute what the original does, so nothing was written."""

    def __init__(self, message: str, result: "Optimization | Combination | None" = None) -> None:
        super().__init__(message)
        self.result = result


def warn(message: str) -> None:
    """At the user's line, so that each call site warns."""
    level, frame = 1, sys._getframe()
    while frame.f_globals.get("__package__") == "tare" and frame.f_back is not None:
        level, frame = level + 1, frame.f_back
    warnings.warn(message, stacklevel=level)


def warn_unless_verified(verifications: Iterable[Verification | None]) -> None:
    for verification in verifications:
        if verification is not None and not verification:
            warn(f"the result is not verified: {verification.reason!r}")


def _text(raw: bytes, scratch: Scratch) -> str:
    return raw.replace(os.fsencode(scratch.path) + b"/", b"").decode(errors="replace")


def _message(raw: bytes, scratch: Scratch) -> str:
    def argument(option: re.Match[str]) -> str:
        return _ARGUMENTS.get(option[1], option[1].replace("-", "_"))

    return _OPTION.sub(argument, _text(raw, scratch))


def _exception(reply: _core.Reply, message: str, result: Record | None) -> BaseException:
    if reply.fault == _core.Fault.no_memory:
        return MemoryError("Tare ran out of memory")
    if reply.fault == _core.Fault.different and isinstance(result, Optimization | Combination):
        return VerificationError(message, result)
    if reply.fault == _core.Fault.needs_consent:
        return OSError(errno.EEXIST, f"{message}. Choose another output, or pass overwrite=True")
    # OSError picks its subclass, such as FileNotFoundError, by the number.
    return OSError(reply.failure_number, message) if reply.failure_number else ValueError(message)


def call(
    kind: type[R],
    work: Callable[[_core.Progress], _core.Reply],
    scratch: Scratch,
    progress: Progress,
) -> R:
    reply = watch(work, progress)
    for warning in reply.warnings:
        warn(_message(warning, scratch))
    report = _text(reply.json, scratch)
    result = kind(json.loads(report), _text(reply.text, scratch)) if report else None
    if result is None or reply.fault != _core.Fault.none:
        raise _exception(reply, _message(reply.failure, scratch), result)
    return result


def attach_model(result: Saved, path: Path, scratch: Scratch) -> None:
    """A model in the scratch folder is read now, since that is about to go."""
    if result.saved:
        result._saved_as(path)
        if scratch.path in path.parents:
            result.model  # noqa: B018
