"""Runs the core in a thread, so that the caller's can show progress and hear Ctrl+C."""

import sys
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import suppress

from tare import _core
from tare._arguments import Progress


class _Bar:
    """One line on standard error, which short work never shows."""

    def __init__(self) -> None:
        self._due = time.monotonic() + 0.5
        self._line = ""

    def __call__(self, stage: str, fraction: float | None) -> None:
        if time.monotonic() < self._due:
            return
        if fraction is not None:
            stage = f"[{'#' * int(fraction * 30):30}] {fraction:4.0%}  {stage}"
        self.show(stage)

    def show(self, line: str) -> None:
        if line != self._line:
            print(
                f"\r{line:{len(self._line)}}", end="" if line else "\r", file=sys.stderr, flush=True
            )
        self._line = line


def _is_watched() -> bool:
    return "ipykernel" in sys.modules or (sys.stderr is not None and sys.stderr.isatty())


def watch(work: Callable[[_core.Progress], _core.Reply], progress: Progress) -> _core.Reply:
    """Any exception meanwhile, such as KeyboardInterrupt, is raised once the work has stopped."""
    bar = _Bar()
    shows_bar = _is_watched() if progress is None else progress is True
    report = progress if callable(progress) else bar if shows_bar else None
    state = _core.Progress()
    with ThreadPoolExecutor(1, "tare") as pool:
        reply = None
        try:
            reply = pool.submit(work, state)
            while wait([reply], 0.05).not_done:
                stage, fraction = state.status()
                if report is not None:
                    report(stage.decode(errors="replace"), fraction)
            return reply.result()
        finally:
            state.cancel()
            # The work removes its own files, so a second Ctrl+C must not leave it behind.
            while reply is not None and not reply.done():
                with suppress(KeyboardInterrupt):
                    wait([reply])
            bar.show("")
