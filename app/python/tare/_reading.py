"""The functions that only read models."""

from collections.abc import Iterable, Mapping

from tare import _core
from tare._arguments import Model, PathLike, Progress, assignments, optional_path
from tare._call import call
from tare._scratch import Scratch
from tare.results import Diff, Duplicates, Inspection, TargetCheck


def inspect(
    model: Model,
    *,
    dims: Mapping[str, int] | None = None,
    html: PathLike | None = None,
    progress: Progress = None,
) -> Inspection:
    """Says what is in a model, why it is so large, and what could be saved.

    Args:
        dims: Sizes of open dimensions for the estimate of memory, as in {"batch": 4}.
        html: Where to write the report as one page with charts, too.
    """
    with Scratch() as scratch:
        source, sizes, page = scratch.model(model), assignments(dims), optional_path(html)
        return call(
            Inspection, lambda state: _core.inspect(state, source, sizes, page), scratch, progress
        )


def check(
    model: Model, target: PathLike = "onnxruntime", *, cures: bool = True, progress: Progress = None
) -> TargetCheck:
    """Lists what a runtime will not take.

    Args:
        target: "onnxruntime", "standard", "web", "tensorrt", "openvino", "coreml", "qnn", or a
            .json file.
        cures: Whether to try which passes would help.
    """
    with Scratch() as scratch:
        source = scratch.model(model)
        return call(
            TargetCheck,
            lambda state: _core.check(state, source, str(target), cures),
            scratch,
            progress,
        )


def diff(a: Model, b: Model, *, progress: Progress = None) -> Diff:
    """Lists the nodes and weights in which two models differ."""
    with Scratch() as scratch:
        left, right = scratch.model(a, "a.onnx"), scratch.model(b, "b.onnx")
        return call(Diff, lambda state: _core.diff(state, left, right), scratch, progress)


def duplicates(models: "Model | Iterable[Model]", *, progress: Progress = None) -> Duplicates:
    """Lists the weights that are stored more than once. A folder stands for its models."""
    with Scratch() as scratch:
        sources = scratch.models(models)
        return call(Duplicates, lambda state: _core.duplicates(state, sources), scratch, progress)
