import enum
from collections.abc import Sequence
from pathlib import Path

version: str

class RecipeChoices: ...
class TrialChoices: ...
class OutputChoices: ...

class Progress:
    def cancel(self) -> None: ...
    def status(self) -> tuple[bytes, float | None]: ...

class ScratchFolder:
    def path(self) -> Path: ...
    def close(self) -> None: ...

class Fault(enum.Enum):
    none = 0
    refused = 1
    cancelled = 2
    no_memory = 3
    needs_consent = 4
    different = 5

class Reply:
    text: bytes
    json: bytes
    warnings: list[bytes]
    fault: Fault
    failure: bytes
    failure_number: int

def set_default_runtime(library: Path, /) -> None: ...
def recipe_choices(
    preset: str | None,
    only: Sequence[str],
    with_passes: Sequence[str],
    skip: Sequence[str],
    keep: Sequence[str],
    options: Sequence[str],
    file: Path | None,
    target: str | None,
    max_size: str | None,
    max_error: float | None,
    shapes: Sequence[str],
    /,
) -> RecipeChoices: ...
def trial_choices(
    inputs: Sequence[Path | str],
    dims: Sequence[str],
    image: str | None,
    runtime: Path | None,
    tolerance: float | None,
    max_error: float | None,
    measures: Sequence[str],
    by_node: bool,
    samples: int,
    /,
) -> TrialChoices: ...
def output_choices(
    path: Path | str,
    storage: str,
    data_file_size: str | None,
    trial: TrialChoices,
    verify: bool | None,
    overwrite: bool,
    dry_run: bool,
    is_temporary: bool,
    /,
) -> OutputChoices: ...
def optimize(
    progress: Progress,
    source: Path,
    recipe: RecipeChoices,
    output: OutputChoices,
    recipe_file: Path | None,
    lists_changes: bool,
    /,
) -> Reply: ...
def optimize_all(
    progress: Progress,
    sources: Sequence[Path],
    recipe: RecipeChoices,
    output: OutputChoices,
    writes_variants: bool,
    /,
) -> Reply: ...
def price(progress: Progress, source: Path, recipe: RecipeChoices, /) -> Reply: ...
def extract(
    progress: Progress,
    source: Path,
    inputs: Sequence[str],
    outputs: Sequence[str],
    destination: Path,
    /,
) -> Reply: ...
def merge_decoders(
    progress: Progress,
    no_past: Path,
    with_past: Path,
    recipe: RecipeChoices,
    output: OutputChoices,
    /,
) -> Reply: ...
def share(
    progress: Progress, sources: Sequence[Path], recipe: RecipeChoices, output: OutputChoices, /
) -> Reply: ...
def inspect(
    progress: Progress, source: Path, dims: Sequence[str], page: Path | None, /
) -> Reply: ...
def check(progress: Progress, source: Path, target: str, finds_cures: bool, /) -> Reply: ...
def diff(progress: Progress, left: Path, right: Path, /) -> Reply: ...
def duplicates(progress: Progress, sources: Sequence[Path], /) -> Reply: ...
def verify(progress: Progress, left: Path, right: Path, trial: TrialChoices, /) -> Reply: ...
def run(
    progress: Progress,
    source: Path,
    values: Sequence[str],
    trial: TrialChoices,
    destination: Path,
    /,
) -> Reply: ...
def profile(
    progress: Progress, sources: Sequence[Path], trial: TrialChoices, threads: int, /
) -> Reply: ...
