"""What the functions return. Attributes are named as the keys of the command line's JSON.

A figure that was not measured, or is not finite, is None.
"""

from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

from tare._records import Record

if TYPE_CHECKING:
    import numpy
    import onnx


class OutputComparison(Record):
    """How one output of the result differs from the original's."""

    name: str
    close: bool
    error: float | None
    measure: str
    agreement: float | None
    max_absolute: float | None
    max_relative: float | None
    cosine: float | None
    new_nans: int
    mismatch: str
    lengths: list[int] | None


class ValueComparison(Record):
    """The error of a value from which the model then makes a choice."""

    name: str
    error: float | None
    measure: str


class Cause(Record):
    """A node of the original, and the error that arises there."""

    name: str
    op: str
    error: float | None
    shared: bool


class RunMeasures(Record):
    """The time and memory that one model took."""

    load_seconds: float
    run_seconds: float
    token_seconds: float | None
    peak_bytes: int


class Verification(Record):
    """Whether two models compute the same. It is true only if the verdict is "passed"."""

    verdict: Literal["passed", "different", "not verified"]
    reason: str
    error: float | None
    max_error: float | None
    tolerance: float
    inputs: str
    sizes: dict[str, int]
    runs: int
    held_out_runs: int
    outputs: list[OutputComparison]
    before_choices: list[ValueComparison]
    causes: list[Cause]
    optimized_difference: float | None
    time_ratio: float | None
    original: RunMeasures | None
    result: RunMeasures | None
    first_pass: str
    first_value: str

    def __bool__(self) -> bool:
        return self.verdict == "passed"


class Totals(Record):
    """The size of a model."""

    file_bytes: int
    weight_bytes: int
    rebuilt_bytes: int
    weights: int
    nodes: int


class File(Record):
    """A file that is written."""

    name: str
    bytes: int


class Loss(Record):
    """What a lossy pass did to the values of one weight."""

    values: int
    changed: int
    least: float | None
    most: float | None
    relative_error: float | None
    largest_error: float | None


class Change(Record):
    """One thing that a pass changed, or left alone."""

    action: str
    subject: str
    name: str
    graph: str
    reason: str
    bytes: int
    saved_bytes: int
    loss: Loss | None


class PassReport(Record):
    """What one pass did."""

    name: str
    fidelity: Literal["exact", "rounding", "lossy"]
    file_size_only: bool
    saved_bytes: int
    notes: list[str]
    changed: list[Change]
    skipped: list[Change]


class WeightPrecision(Record):
    """The bits that one weight got."""

    name: str
    layer: str
    values: int
    bits: int
    block: int
    form: str
    error_share: float | None
    raised: bool


class CurvePoint(Record):
    """A size that could be had, and its predicted error."""

    bytes: int
    error: float | None


class Precision(Record):
    """How the precisions were chosen."""

    inputs: str | None
    predicted_error: float | None
    weights: list[WeightPrecision]
    curve: list[CurvePoint]


class Needs(Record):
    """What the result asks of a runtime."""

    opset: int
    operators: list[str]
    text: str


def _stamp_of(path: Path) -> tuple[int, int, int]:
    state = path.stat()
    return state.st_ino, state.st_size, state.st_mtime_ns


class Saved(Record):
    """What every command that makes a model reports."""

    input_bytes: int
    output_bytes: int
    dry_run: bool
    saved: bool
    failure: str | None
    files: list[File]
    notes: list[str]

    _path: Path | None = None
    _stamp: tuple[int, int, int] | None = None

    def _saved_as(self, path: Path) -> None:
        self._path, self._stamp = path.absolute(), _stamp_of(path)

    @cached_property
    def model(self) -> "onnx.ModelProto":
        """The new model. If it went to a file, it is read on first use, unless that changed."""
        import onnx

        if self._path is None:
            raise ValueError("this result has no single model: it was not saved, or is a folder")
        model = onnx.load(str(self._path), format="protobuf")
        if _stamp_of(self._path) != self._stamp:
            raise ValueError(f"{self._path} has been written again, and is no longer this result")
        return model


class Optimization(Saved):
    """The result of optimize() or extract()."""

    before: Totals
    after: Totals
    warnings: list[str]
    verification: Verification | None
    precision: Precision | None
    needs: Needs
    passes: list[PassReport]


class Price(Record):
    """The result of price()."""

    input_bytes: int
    output_bytes: int


class FolderItem(Record):
    """One file that was to be written, or a model that was left out."""

    source: str
    output: str | None
    variant: str | None
    status: str
    reason: str | None
    verified: bool
    input_bytes: int | None
    output_bytes: int | None
    files: list[File]
    notes: list[str]
    verification: Verification | None


class FolderReport(Record):
    """The result of optimize_all(). It is `complete` if nothing failed."""

    dry_run: bool
    complete: bool
    saved: int
    results: list[FolderItem]


class Source(Record):
    """A model that went into a combination."""

    path: str
    bytes: int
    warnings: list[str]
    verification: Verification | None


class CombinedModel(Record):
    """A model that came out of a combination."""

    name: str
    before: Totals
    after: Totals
    passes: list[PassReport]


class Combination(Saved):
    """The result of merge_decoders() or share()."""

    sources: list[Source]
    models: list[CombinedModel]


class Finding(Record):
    """Bytes that could be saved, and how."""

    kind: str
    saving_bytes: int
    title: str
    explanation: str
    warning: str
    fidelity: Literal["exact", "rounding", "lossy"]
    file_size_only: bool
    passes: list[str]


class Cost(Record):
    """The work of one run."""

    parameters: int
    multiply_adds: int
    activation_bytes: int
    is_lower_bound: bool


class Estimate(Cost):
    """The work and memory of one run, at the given sizes."""

    memory_bytes: int
    weight_bytes: int
    peak_activation_bytes: int
    sizes: dict[str, int]
    unknowns: list[str]


class LayerCost(Cost):
    """The size and work of one layer."""

    path: str
    nodes: int
    weight_bytes: int


class Optimized(Record):
    """The model once all findings are fixed."""

    file_bytes: int
    passes: list[str]
    bytes_by_kind: dict[str, int]
    estimate: Estimate


class LossyChoice(Record):
    """The size that a lossy preset would give."""

    preset: str
    file_bytes: int
    advised: bool


class Port(Record):
    """An input or an output."""

    name: str
    type: str


class ModelSummary(Record):
    """What a model says of itself."""

    producer: str
    producer_version: str
    ir_version: int
    opsets: dict[str, int]
    nodes: int
    weights: int
    inputs: list[Port]
    outputs: list[Port]


class Share(Record):
    """The bytes of one layer, operator, type, graph or file."""

    name: str
    bytes: int
    wasted_bytes: int


class Inspection(Record):
    """The result of inspect()."""

    file_bytes: int
    headline: str
    identical_bytes: int
    bytes_by_kind: dict[str, int]
    findings: list[Finding]
    optimized: Optimized
    lossy: list[LossyChoice]
    estimate: Estimate
    model: ModelSummary
    warnings: list[str]
    bytes_by: dict[str, list[Share]]
    layers: list[LayerCost]


class TargetFinding(Record):
    """Something that a runtime will not take, and what cures it."""

    effect: str
    kind: str
    op: str | None
    reason: str
    nodes: list[str]
    cure: str | None
    cure_is_lossy: bool
    nodes_after_cure: int


class TargetCheck(Record):
    """The result of check()."""

    target: str
    title: str
    version: str
    source: str
    untold: str
    verdict: str
    findings: list[TargetFinding]


class Difference(Record):
    """A node or weight in which two models differ."""

    kind: str
    subject: str
    name: str
    detail: str
    bytes: int


class LayerDifference(Record):
    """The size of one layer in both models."""

    path: str
    a_weight_bytes: int
    b_weight_bytes: int
    a_nodes: int
    b_nodes: int


class Diff(Record):
    """The result of diff()."""

    same: bool
    a_bytes: int
    b_bytes: int
    differences: list[Difference]
    layers: list[LayerDifference]


class Copy(Record):
    """One place where a weight is stored. `model` counts from 0."""

    model: int
    name: str
    graph: str
    readers: list[str]


class DuplicateGroup(Record):
    """A weight that is stored more than once."""

    hash: str
    type: str
    shape: list[int]
    bytes: int
    wasted_bytes: int
    copies: list[Copy]


class ListedModel(Record):
    """A model that was searched."""

    path: str
    bytes: int


class Duplicates(Record):
    """The result of duplicates()."""

    wasted_bytes: int
    models: list[ListedModel]
    groups: list[DuplicateGroup]


class NodeTime(Record):
    """The time of one node, by its name in the file."""

    name: str
    op: str
    seconds: float


class LayerTime(Record):
    """The time of one layer."""

    path: str
    seconds: float


class Timing(Record):
    """Where the time of one run goes."""

    seconds: float
    sizes: dict[str, int]
    nodes: list[NodeTime]
    layers: list[LayerTime]


class Profile(Timing):
    """The result of profile()."""

    other: Timing | None


class ValueSummary(Record):
    """The figures of one array."""

    name: str
    type: str
    shape: list[int]
    min: float | None
    max: float | None
    mean: float | None
    not_finite: int


class Values(Record):
    """The result of run()."""

    values: list[ValueSummary]
    never_computed: list[str]
    sizes: dict[str, int]

    _arrays: dict[str, Any]

    @property
    def arrays(self) -> "dict[str, numpy.ndarray[Any, Any]]":
        """By name. With several samples that is "SAMPLE/NAME"."""
        return self._arrays
