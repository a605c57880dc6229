"""The functions that run models, with the ONNX Runtime of this environment."""

from collections.abc import Mapping
from pathlib import Path

from tare import _core
from tare._arguments import (
    Inputs,
    Model,
    Names,
    PathLike,
    Progress,
    names,
)
from tare._call import call
from tare._choices import trial_choices
from tare._scratch import Scratch
from tare.results import Profile, Values, Verification


def verify(
    a: Model,
    b: Model,
    *,
    inputs: "Inputs | None" = None,
    max_error: float | None = None,
    dims: Mapping[str, int] | None = None,
    samples: int = 0,
    image: str | None = None,
    tolerance: float | None = None,
    measures: Mapping[str, str] | None = None,
    by_node: bool = False,
    runtime: PathLike | None = None,
    progress: Progress = None,
) -> Verification:
    """Runs two models on the same inputs. The result is true only if its verdict is "passed".

    Args:
        inputs: A file, "INPUT=FILE", a folder with a sample in each file, a dict of arrays, an
            array for the only input, or any iterable of those. What is missing is generated.
        max_error: The error to allow. 0.01 is hard to notice, and 0.1 shows.
        dims: Sizes for the open dimensions of generated inputs, as in {"batch": 4}.
        samples: How many to generate at least, if no inputs are given.
        image: How the pixels of image files become numbers, such as "imagenet".
        tolerance: The difference to allow in each element, absolute and relative.
        measures: Takes an output's error as "scores", "noise" or "labels".
        by_node: Ranks the nodes of `a` by the error that arises there, in `causes`.
        runtime: Another ONNX Runtime library.
    """
    with Scratch() as scratch:
        left, right = scratch.model(a, "a.onnx"), scratch.model(b, "b.onnx")
        trial = trial_choices(
            scratch, inputs, dims, image, runtime, samples, tolerance, max_error, measures, by_node
        )
        return call(
            Verification, lambda state: _core.verify(state, left, right, trial), scratch, progress
        )


def run(
    model: Model,
    output: PathLike | None = None,
    *,
    inputs: "Inputs | None" = None,
    values: Names | None = None,
    dims: Mapping[str, int] | None = None,
    image: str | None = None,
    runtime: PathLike | None = None,
    progress: Progress = None,
) -> Values:
    """Runs a model, and gives its outputs, or the inner `values`, in `result.arrays`.

    With several samples, their names are "SAMPLE/NAME", as in "sample_1/logits".

    `output` is an .npz file to write them to as well. The rest is as for verify().
    """
    import numpy

    with Scratch() as scratch:
        source, wanted = scratch.model(model), names(values)
        destination = scratch.path / "values.npz" if output is None else Path(output)
        trial = trial_choices(scratch, inputs, dims, image, runtime)
        result = call(
            Values,
            lambda state: _core.run(state, source, wanted, trial, destination),
            scratch,
            progress,
        )
        with numpy.load(destination) as arrays:
            result._arrays = dict(arrays)
    return result


def profile(
    model: Model,
    other: "Model | None" = None,
    *,
    inputs: "Inputs | None" = None,
    threads: int | None = None,
    dims: Mapping[str, int] | None = None,
    image: str | None = None,
    runtime: PathLike | None = None,
    progress: Progress = None,
) -> Profile:
    """Measures where a model's time goes, by node and by layer, and that of `other` beside it.

    By default it runs on all cores. The rest is as for verify().
    """
    if threads is not None and not 1 <= threads <= 1024:
        raise ValueError("threads takes a number from 1 to 1024")
    with Scratch() as scratch:
        sources = scratch.models([model] if other is None else [model, other])
        trial = trial_choices(scratch, inputs, dims, image, runtime)
        return call(
            Profile,
            lambda state: _core.profile(state, sources, trial, threads or 0),
            scratch,
            progress,
        )
