"""simplify() and slim(), which take the place of onnxsim's and OnnxSlim's."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

from tare._arguments import Model, Names, PathLike, names
from tare._call import VerificationError, warn
from tare._peer_arguments import (
    FOLDING,
    FUSION,
    dims_for,
    main_graph,
    named_shapes,
    passes_behind,
    refuse,
    split_specs,
)
from tare._scratch import Scratch
from tare._writing import extract, optimize

if TYPE_CHECKING:
    import onnx


def _holds_graphs(model: Model) -> bool:
    nodes = main_graph(model).node
    return any(each.HasField("g") or each.graphs for node in nodes for each in node.attribute)


def simplify(
    model: Model,
    check_n: int = 0,
    perform_optimization: bool = True,
    skip_fuse_bn: bool = False,
    overwrite_input_shapes: Mapping[Any, Sequence[int]] | None = None,
    test_input_shapes: Mapping[Any, Sequence[int]] | None = None,
    skipped_optimizers: Names | None = None,
    skip_constant_folding: bool = False,
    skip_shape_inference: bool = False,
    input_data: Mapping[str, Any] | None = None,
    dynamic_input_shape: bool = False,
    custom_lib: str | None = None,
    include_subgraph: bool | None = None,
    unused_output: Names | None = None,
    tensor_size_threshold: str | None = None,
    mutable_initializer: bool = False,
    *,
    input_shapes: Mapping[Any, Sequence[int]] | None = None,
    inline_functions: bool = False,
    target_opset_version: int | None = None,
    check_rtol: float | None = None,
    check_atol: float | None = None,
) -> "tuple[onnx.ModelProto, bool]":
    """As onnxsim.simplify: gives the simplified model, and whether it was verified.

    Both models are always run, on `input_data` or on at least `check_n` generated samples. If they
    cannot be run, the answer is the simplified model and False. If their outputs differ, it is a
    copy of the original and False. Both come with a warning that says why.

    Raises:
        ValueError: Tare cannot honour an argument, or the model is damaged.
    """
    import numpy

    refuse(custom_lib=custom_lib, tensor_size_threshold=tensor_size_threshold)
    if include_subgraph is False and _holds_graphs(model):
        raise ValueError("Tare cannot honour include_subgraph=False: it simplifies every graph")
    # input_shapes is the older argument. dynamic_input_shape says that it is only for the check.
    older = named_shapes(model, input_shapes)
    fixed = named_shapes(model, overwrite_input_shapes) | ({} if dynamic_input_shape else older)
    tried = named_shapes(model, test_input_shapes) | (older if dynamic_input_shape else {})
    dims = dims_for(model, {name: shape for name, shape in tried.items() if name not in fixed})
    for name in fixed.keys() & tried.keys():
        if list(fixed[name]) != list(tried[name]):
            raise ValueError(f"the input {name!r} is fixed to one shape, and tested with another")

    for name in tried.keys() & (input_data or {}).keys():
        if list(tried[name]) != list(numpy.shape((input_data or {})[name])):
            raise ValueError(f"test_input_shapes and input_data differ on the input {name!r}")

    skip = passes_behind(skipped_optimizers, "skipped_optimizers")
    skip |= passes_behind("fuse_bn_into_conv" if skip_fuse_bn else None, "skip_fuse_bn")
    skip |= set(FOLDING if skip_constant_folding else ())
    skip |= set(() if perform_optimization else (*FUSION, "cse", "dedup", "tie", "identity"))
    wanted = {
        "freeze": not mutable_initializer,
        "inline": inline_functions,
        "opset": target_opset_version is not None,
        "record-shapes": not skip_shape_inference,
    }
    tolerances = [bound for bound in (check_rtol, check_atol) if bound is not None]

    with Scratch() as scratch:
        source = scratch.model(model)
        if unused := set(names(unused_output)):
            outputs = [output.name for output in main_graph(model).output]
            if not unused < set(outputs):
                raise ValueError(f"unused_output takes some, but not all, of {outputs}")
            kept = [name for name in outputs if name not in unused]
            extract(source, scratch.path / "part.onnx", outputs=kept)
            source = scratch.path / "part.onnx"
        try:
            result = optimize(
                source,
                preset="simplify",
                with_passes=[name for name, is_wanted in wanted.items() if is_wanted],
                skip=sorted(skip),
                options={"opset.version": target_opset_version} if wanted["opset"] else None,
                shapes=fixed,
                verify=True,
                inputs=input_data or None,
                samples=0 if input_data else check_n,
                dims=dims,
                tolerance=min(tolerances, default=None),
                list_changes=False,
            )
        except VerificationError as error:
            warn(f"the model is returned unsimplified: {error}")
            return optimize(source, preset="none").model, False
    return result.model, bool(result.verification)


def slim(
    model: Model,
    output_model: PathLike | None = None,
    *,
    model_check: bool = False,
    model_check_inputs: Names | None = None,
    input_shapes: Names | None = None,
    inputs: Names | None = None,
    outputs: Names | None = None,
    no_shape_infer: bool = False,
    no_constant_folding: bool = False,
    skip_optimizations: Names | None = None,
    skip_fusion_patterns: Names | None = None,
    size_threshold: int | None = None,
    dtype: str | None = None,
    save_as_external_data: bool = False,
    inspect: bool = False,
    dump_to_disk: bool = False,
    verbose: bool = False,
) -> Any:
    """As onnxslim.slim: gives the simplified ModelProto, or writes `output_model` and gives None.

    Raises:
        VerificationError: `model_check` is set, and the outputs differ or cannot be compared.
        ValueError: Tare cannot honour an argument, or the model is damaged.
    """
    refuse(size_threshold=size_threshold, inspect=inspect, dump_to_disk=dump_to_disk)
    if dtype:
        raise ValueError(
            "Tare cannot honour dtype, since it keeps the types of inputs and outputs. "
            "tare.optimize(model, preset='fp16') converts all that lies between them."
        )
    if save_as_external_data and output_model is None:
        raise ValueError("save_as_external_data needs output_model")
    if model_check_inputs and not model_check:
        raise ValueError("model_check_inputs needs model_check=True")
    skip = passes_behind(skip_optimizations, "skip_optimizations")
    skip |= passes_behind(skip_fusion_patterns, "skip_fusion_patterns")
    skip |= set(FOLDING if no_constant_folding else ())
    fixed = split_specs(input_shapes, "input_shapes")
    tried = split_specs(model_check_inputs, "model_check_inputs")
    files = {name: file for name, file in tried.items() if file.endswith(".npy")}

    with Scratch() as scratch:
        source = model
        if inputs or outputs:
            source = scratch.path / "part.onnx"
            extract(model, source, inputs=inputs, outputs=outputs)
        shapes = {
            name: [int(size) for size in text.split(",")]
            for name, text in tried.items()
            if name not in files and text != fixed.get(name)
        }
        # optimize() saves a result that cannot be checked, so a dry run finds that out first.
        for dry_run in (True, False) if model_check and output_model else (False,):
            result = optimize(
                source,
                output_model,
                preset="simplify",
                with_passes=["freeze"] if no_shape_infer else ["freeze", "record-shapes"],
                skip=sorted(skip),
                shapes={name: text.split(",") for name, text in fixed.items()},
                storage="external" if save_as_external_data else "keep",
                dry_run=dry_run,
                verify=bool(model_check),
                inputs=[f"{name}={file}" for name, file in files.items()] or None,
                dims=dims_for(source, shapes),
                list_changes=verbose,
            )
            if result.verification is not None and not result.verification:
                raise VerificationError(f"not verified: {result.verification.reason}", result)
    for note in result.notes if output_model else ():
        warn(note)
    if verbose:
        print(result)
    return None if output_model else result.model
