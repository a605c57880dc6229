"""From the arguments of a function to the choices that the core takes."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from tare import _core
from tare._arguments import (
    Inputs,
    Names,
    PathLike,
    Shapes,
    Size,
    assignments,
    names,
    optional_path,
    size_text,
)
from tare._scratch import Scratch


def destination_of(output: PathLike | None, scratch: Scratch) -> Path:
    return scratch.path / "result.onnx" if output is None else Path(output)


def recipe_choices(
    preset: str | None,
    only: Names | None,
    with_passes: Names | None,
    skip: Names | None,
    keep: Names | None,
    options: Mapping[str, Any] | None,
    recipe: PathLike | None,
    target: PathLike | None,
    max_size: Size | None = None,
    max_error: float | None = None,
    shapes: Shapes | None = None,
) -> _core.RecipeChoices:
    if recipe is not None and (preset is not None or only is not None):
        raise ValueError("recipe takes the place of preset and only")
    chosen = names(only)
    return _core.recipe_choices(
        "none" if only is not None and not chosen else preset,
        chosen,
        names(with_passes),
        names(skip),
        names(keep),
        assignments(options),
        optional_path(recipe),
        None if target is None else str(target),
        size_text(max_size),
        max_error,
        assignments(shapes),
    )


def trial_choices(
    scratch: Scratch,
    inputs: "Inputs | None",
    dims: Mapping[str, int] | None,
    image: str | None,
    runtime: PathLike | None,
    samples: int = 0,
    tolerance: float | None = None,
    max_error: float | None = None,
    measures: Mapping[str, str] | None = None,
    by_node: bool = False,
) -> _core.TrialChoices:
    if samples < 0 or (samples and inputs is not None):
        raise ValueError("samples is how many to generate: from 0, and only without inputs")
    return _core.trial_choices(
        scratch.inputs(inputs),
        assignments(dims),
        image,
        optional_path(runtime),
        tolerance,
        max_error,
        assignments(measures),
        by_node,
        samples,
    )
