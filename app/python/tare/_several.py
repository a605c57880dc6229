"""The functions that make models of several."""

import os
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from tare import _core
from tare._arguments import (
    Inputs,
    Model,
    Names,
    PathLike,
    Progress,
    Size,
    size_text,
)
from tare._call import attach_model, call, warn, warn_unless_verified
from tare._choices import destination_of, recipe_choices, trial_choices
from tare._scratch import Scratch
from tare.results import Combination, FolderReport


def optimize_all(
    models: PathLike | Iterable[PathLike],
    output: PathLike | None = None,
    *,
    variants: bool = False,
    preset: str | None = None,
    max_size: Size | None = None,
    max_error: float | None = None,
    inputs: "Inputs | None" = None,
    verify: bool | None = None,
    target: PathLike | None = None,
    only: Names | None = None,
    with_passes: Names | None = None,
    skip: Names | None = None,
    keep: Names | None = None,
    options: Mapping[str, Any] | None = None,
    recipe: PathLike | None = None,
    storage: str = "keep",
    data_file_size: Size | None = None,
    overwrite: bool = False,
    dry_run: bool = False,
    dims: Mapping[str, int] | None = None,
    image: str | None = None,
    runtime: PathLike | None = None,
    progress: Progress = None,
) -> FolderReport:
    """Optimizes and verifies each of these files, or each model of these folders.

    The results go into the folder `output`, or else beside their models. No file is replaced
    without `overwrite`. A model that fails gives a warning, and does not stop the others. With
    `variants`, each gives NAME_fp16, NAME_quantized, NAME_q4 and NAME_q4f16, for Transformers.js.
    The rest is as for optimize().
    """
    if variants and any((preset, max_size, only, with_passes, skip, recipe)):
        raise ValueError("variants chooses its own passes and sizes")
    passes = recipe_choices(
        preset, only, with_passes, skip, keep, options, recipe, target, max_size
    )
    sources = [
        Path(each) for each in ([models] if isinstance(models, str | os.PathLike) else models)
    ]
    with Scratch() as scratch:
        trial = trial_choices(scratch, inputs, dims, image, runtime, 0, None, max_error)
        folder = "" if output is None else Path(output)
        saving = _core.output_choices(
            folder, storage, size_text(data_file_size), trial, verify, overwrite, dry_run, False
        )
        report = call(
            FolderReport,
            lambda state: _core.optimize_all(state, sources, passes, saving, variants),
            scratch,
            progress,
        )
    for result in report.results:
        if result.status == "failed":
            warn(f"{result.output or result.source!r} was not made: {result.reason!r}")
        else:
            warn_unless_verified([result.verification])
    return report


def merge_decoders(
    no_past: Model,
    with_past: Model,
    output: PathLike | None = None,
    *,
    preset: str | None = None,
    inputs: "Inputs | None" = None,
    verify: bool | None = None,
    max_error: float | None = None,
    target: PathLike | None = None,
    only: Names | None = None,
    with_passes: Names | None = None,
    skip: Names | None = None,
    keep: Names | None = None,
    options: Mapping[str, Any] | None = None,
    recipe: PathLike | None = None,
    storage: str = "keep",
    data_file_size: Size | None = None,
    overwrite: bool = False,
    dry_run: bool = False,
    dims: Mapping[str, int] | None = None,
    tolerance: float | None = None,
    runtime: PathLike | None = None,
    progress: Progress = None,
) -> Combination:
    """Joins a decoder without and with past into one model. The rest is as for optimize()."""
    passes = recipe_choices(preset, only, with_passes, skip, keep, options, recipe, target)
    with Scratch() as scratch:
        first = scratch.model(no_past, "no_past.onnx")
        second = scratch.model(with_past, "with_past.onnx")
        destination = destination_of(output, scratch)
        trial = trial_choices(scratch, inputs, dims, None, runtime, 0, tolerance, max_error)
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
            Combination,
            lambda state: _core.merge_decoders(state, first, second, passes, saving),
            scratch,
            progress,
        )
        attach_model(result, destination, scratch)
    warn_unless_verified(source.verification for source in result.sources)
    return result


def share(
    models: "PathLike | Iterable[Model]",
    output: PathLike,
    *,
    preset: str | None = None,
    inputs: "Inputs | None" = None,
    verify: bool | None = None,
    max_error: float | None = None,
    target: PathLike | None = None,
    only: Names | None = None,
    with_passes: Names | None = None,
    skip: Names | None = None,
    keep: Names | None = None,
    options: Mapping[str, Any] | None = None,
    recipe: PathLike | None = None,
    data_file_size: Size | None = None,
    overwrite: bool = False,
    dry_run: bool = False,
    dims: Mapping[str, int] | None = None,
    tolerance: float | None = None,
    runtime: PathLike | None = None,
    progress: Progress = None,
) -> Combination:
    """Writes models into the folder `output`, with one data file that holds each weight once.

    A folder stands for its models. Those in memory are named model.onnx, model_2.onnx and so on.
    The rest is as for optimize().
    """
    passes = recipe_choices(preset, only, with_passes, skip, keep, options, recipe, target)
    with Scratch() as scratch:
        sources = scratch.models(models)
        trial = trial_choices(scratch, inputs, dims, None, runtime, 0, tolerance, max_error)
        saving = _core.output_choices(
            Path(output),
            "keep",
            size_text(data_file_size),
            trial,
            verify,
            overwrite,
            dry_run,
            False,
        )
        result = call(
            Combination,
            lambda state: _core.share(state, sources, passes, saving),
            scratch,
            progress,
        )
    warn_unless_verified(source.verification for source in result.sources)
    return result
