"""What the arguments of onnxsim and OnnxSlim mean in Tare's words."""

from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any

from tare._arguments import Model, Names, names

if TYPE_CHECKING:
    import onnx

FOLDING = ("fold", "fold-small", "fold-shapes", "reshape-targets", "constant-if")
_CONV = ("fuse-conv", "scales")
_GEMM = ("fuse-gemm", "scales", "transposes")
_CHAINS = ("chains", "pairs", "transposes", "no-ops")
FUSION = (
    *_CONV,
    *_GEMM,
    *_CHAINS,
    *("fuse-norms", "fuse-gelu", "neutral", "sequences", "size-lists", "zero-states"),
)
_SHAPES = ("fold-shapes", "reshape-targets", "size-lists", "fold")

# Each of their rewrites, with every pass of Tare's that may do the same. Tare's passes are coarser,
# so leaving one out may leave out more. A rewrite that Tare never does has none.
_PASSES_OF = {
    # onnxsim's skipped_optimizers
    "eliminate_common_subexpression": ("cse",),
    "eliminate_consecutive_idempotent_ops": _CHAINS,
    "eliminate_duplicate_initializer": ("dedup", "tie"),
    "eliminate_identity": ("identity", "fold"),
    "eliminate_if_with_const_cond": ("constant-if",),
    "eliminate_nop_cast": ("no-ops", "pairs"),
    "eliminate_nop_concat": ("no-ops",),
    "eliminate_nop_dropout": ("no-ops",),
    "eliminate_nop_expand": ("no-ops",),
    "eliminate_nop_flatten": _CHAINS,
    "eliminate_nop_monotone_argmax": ("pairs",),
    "eliminate_nop_pad": ("no-ops", "fuse-conv", "pairs"),
    "eliminate_nop_reshape": _CHAINS,
    "eliminate_nop_split": ("no-ops",),
    "eliminate_nop_transpose": _CHAINS,
    "eliminate_nop_with_unit": ("neutral", "scales"),
    "eliminate_shape_gather": _SHAPES,
    "eliminate_shape_op": _SHAPES,
    "eliminate_slice_after_shape": _SHAPES,
    "extract_constant_to_initializer": ("constants",),
    "fuse_add_bias_into_conv": _CONV,
    "fuse_bn_into_conv": _CONV,
    "fuse_concat_into_reshape": _SHAPES,
    "fuse_consecutive_concats": _CHAINS,
    "fuse_consecutive_log_softmax": ("pairs",),
    "fuse_consecutive_reduce_unsqueeze": _CHAINS,
    "fuse_consecutive_slices": _CHAINS,
    "fuse_consecutive_squeeze_unsqueeze": _CHAINS,
    "fuse_consecutive_squeezes": _CHAINS,
    "fuse_consecutive_transposes": _CHAINS,
    "fuse_consecutive_unsqueezes": _CHAINS,
    "fuse_matmul_add_bias_into_gemm": _GEMM,
    "fuse_pad_into_conv": ("fuse-conv",),
    "fuse_pad_into_pool": ("pairs",),
    "fuse_qkv": (),
    "fuse_transpose_into_gemm": _GEMM,
    # OnnxSlim's skip_optimizations
    "constant_folding": FOLDING,
    "graph_fusion": FUSION,
    "dead_node_elimination": ("identity", "no-ops", "neutral"),
    "subexpression_elimination": ("cse",),
    "weight_tying": ("dedup", "tie"),
    # OnnxSlim's skip_fusion_patterns
    "EliminationConcat": _CHAINS,
    "EliminationReshape": _CHAINS,
    "EliminationReshapeAs": _SHAPES,
    "EliminationSlice": _CHAINS,
    "EliminationTranspose": _CHAINS,
    "EliminationTransposeAsReshape": _CHAINS,
    "EliminationTransposeViewTranspose": _CHAINS,
    "EliminationUnsqueeze": _CHAINS,
    "FusionConcatReshape": _SHAPES,
    "FusionConvAdd": _CONV,
    "FusionConvBN": _CONV,
    "FusionConvMul": _CONV,
    "FusionConvTransposeAdd": _CONV,
    "FusionConvTransposeBN": _CONV,
    "FusionConvTransposeMul": _CONV,
    "FusionGelu": ("fuse-gelu",),
    "FusionGemm": _GEMM,
    "FusionGemmAdd": _GEMM,
    "FusionGemmMul": _GEMM,
    "FusionPadConv": ("fuse-conv",),
    "FusionReduce": _CHAINS,
}


def passes_behind(rewrites: Names | None, argument: str) -> set[str]:
    unknown = [name for name in names(rewrites) if name not in _PASSES_OF]
    if unknown:
        raise ValueError(
            f"Tare cannot honour {argument}={unknown}. "
            "tare.optimize(model, preset='simplify', skip=...) takes its own passes."
        )
    return {each for name in names(rewrites) for each in _PASSES_OF[name]}


def refuse(**given: object) -> None:
    """Each argument is one that Tare has nothing for, and must not ask for anything."""
    for argument, value in given.items():
        if value:
            raise ValueError(f"Tare cannot honour the argument {argument}")


def main_graph(model: Model) -> "onnx.GraphProto":
    import onnx

    if isinstance(model, onnx.ModelProto):
        return model.graph
    return onnx.load(model, format="protobuf", load_external_data=False).graph


def _fed_inputs(graph: "onnx.GraphProto") -> dict[str, Any]:
    stored = {tensor.name for tensor in graph.initializer}
    return {each.name: each for each in graph.input if each.name not in stored}


def named_shapes(
    model: Model, shapes: Mapping[Any, Sequence[int]] | None
) -> dict[str, Sequence[int]]:
    """The key None stands for the only input."""
    if shapes is None or None not in shapes:
        return dict(shapes or {})
    inputs = list(_fed_inputs(main_graph(model)))
    if len(inputs) != 1 or len(shapes) != 1:
        raise ValueError(f"a shape needs the name of its input, one of {inputs}")
    return {inputs[0]: shapes[None]}


def dims_for(model: Model, shapes: Mapping[str, Sequence[int]]) -> dict[str, int]:
    """The sizes of open dimensions that give generated inputs these shapes."""
    inputs = _fed_inputs(main_graph(model)) if shapes else {}
    dims: dict[str, int] = {}
    for name, shape in shapes.items():
        if name not in inputs:
            raise ValueError(f"there is no input {name!r}; choose from {list(inputs)}")
        declared = inputs[name].type.tensor_type.shape.dim
        fits = len(declared) == len(shape)
        for axis, (dim, size) in enumerate(zip(declared, shape, strict=False)):
            if dim.HasField("dim_value") and dim.dim_value >= 0:
                fits &= dim.dim_value == size
            else:
                fits &= dims.setdefault(dim.dim_param or f"{name}[{axis}]", size) == size
        if not fits:
            raise ValueError(f"the shape {list(shape)} does not fit the input {name!r}")
    return dims


def split_specs(specs: Iterable[str] | str | None, argument: str) -> dict[str, str]:
    """OnnxSlim's ["x:1,3"] gives {"x": "1,3"}."""
    parts = [spec.rpartition(":") for spec in names(specs)]
    if not all(name for name, _, _ in parts):
        raise ValueError(f'{argument} takes a list such as ["x:1,3,224,224"]')
    return {name: value for name, _, value in parts}
