"""The functions that make a model of one model."""

from collections.abc import Mapping
from typing import Any

from tare import _core
from tare._arguments import (
    Inputs,
    Model,
    Names,
    PathLike,
    Progress,
    Shapes,
    Size,
    names,
    optional_path,
    size_text,
)
from tare._call import attach_model, call, warn_unless_verified
from tare._choices import destination_of, recipe_choices, trial_choices
from tare._scratch import Scratch
from tare.results import Optimization, Price


def optimize(
    model: Model,
    output: PathLike | None = None,
    *,
    preset: str | None = None,
    max_size: Size | None = None,
    max_error: float | None = None,
    inputs: "Inputs | None" = None,
    verify: bool | None = None,
    target: PathLike | None = None,
    shapes: Shapes | None = None,
    only: Names | None = None,
    with_passes: Names | None = None,
    skip: Names | None = None,
    keep: Names | None = None,
    options: Mapping[str, Any] | None = None,
    recipe: PathLike | None = None,
    save_recipe: PathLike | None = None,
    storage: str = "keep",
    data_file_size: Size | None = None,
    overwrite: bool = False,
    dry_run: bool = False,
    dims: Mapping[str, int] | None = None,
    samples: int = 0,
    image: str | None = None,
    tolerance: float | None = None,
    measures: Mapping[str, str] | None = None,
    by_node: bool = False,
    runtime: PathLike | None = None,
    list_changes: bool = True,
    progress: Progress = None,
) -> Optimization:
    """Makes a smaller model that computes the same.

    Args:
        model: A path, or a ModelProto, which is never changed.
        output: Where to write the result. Without it, the result is only in `result.model`.
        preset: "lossless" (the default), "identical", "simplify", "smallest", "fp16", "int8",
            "int4" or "none".
        max_size: Gives the best model of at most this size: bytes, "100MB" or "25%".
        max_error: The error to allow. 0.01 is hard to notice, and 0.1 shows.
        inputs: Samples for calibration and verification. See verify(), also for `dims` to
            `runtime`.
        verify: Whether to run the original and the result. By default that is done if the result
            is lossy, or if a bound or anything about the inputs is given.
        target: What the result must run on. See check().
        shapes: New shapes for inputs, as in {"image": [1, 3, "height", None]}.
        only, with_passes, skip: Passes to run alone, to add, or to leave out.
        keep: Globs for the weights and nodes to leave alone.
        options: For passes, as in {"int4.block": 64}.
        recipe, save_recipe: A file to take these choices from, or to write them to.
        storage: Where the weights go: "keep", "embedded" or "external".
        data_file_size: Splits the weights into files of at most this size.
        overwrite: Lets a lossy result replace its source.
        dry_run: Reports the exact result, and makes no model.
        list_changes: Whether `passes` lists each change and skip, which is slow on large graphs.
        progress: A function of the stage and its fraction, or whether to show a bar. By default
            a terminal or a notebook gets one.

    Raises:
        VerificationError: The outputs differ. Nothing was written.
        OSError: A file cannot be read or written.
        ValueError: The model, the inputs or a choice is wrong.
    """
    if verify is False and (tolerance is not None or by_node):
        raise ValueError("tolerance and by_node need verification")
    if verify is None and (samples or dims or measures or image):
        verify = True
    passes = recipe_choices(
        preset, only, with_passes, skip, keep, options, recipe, target, max_size, max_error, shapes
    )
    with Scratch() as scratch:
        source = scratch.model(model)
        destination = destination_of(output, scratch)
        trial = trial_choices(
            scratch, inputs, dims, image, runtime, samples, tolerance, max_error, measures, by_node
        )
        saving = _core.output_choices(
            destination,
            storage,
            size_text(data_file_size),
            trial,
            verify,
            overwrite,
            dry_run,
            output is None,
        )
        result = call(
            Optimization,
            lambda state: _core.optimize(
                state, source, passes, saving, optional_path(save_recipe), list_changes
            ),
            scratch,
            progress,
        )
        attach_model(result, destination, scratch)
    warn_unless_verified([result.verification])
    return result


def price(
    model: Model,
    *,
    preset: str | None = None,
    with_passes: Names | None = None,
    skip: Names | None = None,
    keep: Names | None = None,
    options: Mapping[str, Any] | None = None,
    target: PathLike | None = None,
    progress: Progress = None,
) -> Price:
    """Says how large optimize() would make a model. For a lossy result it is a quick estimate."""
    passes = recipe_choices(preset, None, with_passes, skip, keep, options, None, target)
    with Scratch() as scratch:
        source = scratch.model(model)
        return call(Price, lambda state: _core.price(state, source, passes), scratch, progress)


def save(
    model: Model,
    output: PathLike,
    *,
    storage: str = "keep",
    data_file_size: Size | None = None,
    progress: Progress = None,
) -> Optimization:
    """Writes a model as it is, whole or not at all. Past 2 GiB its weights get a data file."""
    return optimize(
        model,
        output,
        preset="none",
        storage=storage,
        data_file_size=data_file_size,
        progress=progress,
    )


def remove_unused(
    model: Model, output: PathLike | None = None, *, progress: Progress = None
) -> Optimization:
    """Removes all that no output needs, and nothing else."""
    return optimize(model, output, only="prune", progress=progress)


def extract(
    model: Model,
    output: PathLike | None = None,
    *,
    inputs: Names | None = None,
    outputs: Names | None = None,
    progress: Progress = None,
) -> Optimization:
    """Makes a model of the part between these values. By default they are the model's own."""
    with Scratch() as scratch:
        source = scratch.model(model)
        destination = destination_of(output, scratch)
        starts, ends = names(inputs), names(outputs)
        result = call(
            Optimization,
            lambda state: _core.extract(state, source, starts, ends, destination),
            scratch,
            progress,
        )
        attach_model(result, destination, scratch)
    return result
