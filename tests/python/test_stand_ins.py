import os

import numpy as np
import onnx
import pytest
from models import convolution, noise, operators, outputs, parse, shape_of, twins, unrunnable

import tare
from tare import _peer_arguments, _stand_ins

SIMPLE = ["Conv", "Sigmoid", "Mul", "Neg"]


def simplified(model, *arguments, **keywords):
    result, checked = tare.simplify(model, *arguments, **keywords)
    assert checked is True
    return result


@pytest.fixture
def verifications(monkeypatch):
    seen = []

    def optimize(*arguments, **keywords):
        result = tare.optimize(*arguments, **keywords)
        seen.append(result.verification)
        return result

    monkeypatch.setattr(_stand_ins, "optimize", optimize)
    return seen


@pytest.fixture
def faulty_pass(monkeypatch):
    """Has the passes zero most weights, so that the result really differs."""

    def optimize(*arguments, **keywords):
        if keywords["preset"] == "simplify":
            keywords |= {"with_passes": "sparsify", "max_error": 1e-9}
        return tare.optimize(*arguments, **keywords)

    monkeypatch.setattr(_stand_ins, "optimize", optimize)


@pytest.mark.parametrize("tool", [simplified, tare.slim])
def test_the_same_outputs_from_fewer_nodes_with_their_shapes(tool):
    model, image = convolution(), noise(2, 3, 5, 8)
    model.metadata_props.add(key="names", value="{0: 'cat'}")
    result = tool(model)
    assert operators(result) == SIMPLE
    assert np.allclose(outputs(result, image=image)[0], outputs(model, image=image)[0], atol=1e-5)
    assert [shape_of(info) for info in result.graph.value_info] == [[None, 4, None, 8]] * 2
    assert result.graph.output == model.graph.output
    assert result.metadata_props == model.metadata_props


@pytest.mark.parametrize("tool", [simplified, tare.slim])
def test_weights_are_no_longer_inputs(tool):
    model = twins()
    model.graph.input.append(onnx.helper.make_tensor_value_info("first", 1, [64, 64]))
    assert len(tool(model).graph.input) == 1
    assert len(simplified(model, mutable_initializer=True).graph.input) == 2


def test_simplify_is_true_only_if_it_verified():
    with pytest.warns(UserWarning, match="not verified"):
        result, checked = tare.simplify(unrunnable())
    assert checked is False and operators(result) == ["Mystery"]


def test_a_result_that_differs_is_never_handed_out(faulty_pass):
    with pytest.warns(UserWarning, match="unsimplified"):
        assert tare.simplify(twins()) == (twins(), False)
    with pytest.raises(tare.VerificationError):
        tare.slim(twins(), "out.onnx", model_check=True)
    assert not os.listdir()


def test_a_check_that_cannot_be_made_writes_nothing():
    with pytest.warns(UserWarning), pytest.raises(tare.VerificationError, match="not verified"):
        tare.slim(unrunnable(), "out.onnx", model_check=True)
    assert not os.listdir()


def test_fixed_shapes():
    shape = [1, 3, 6, 8]
    for result in (
        simplified(convolution(), overwrite_input_shapes={"image": shape}),
        simplified(convolution(), overwrite_input_shapes={None: tuple(shape)}),
        simplified(convolution(), input_shapes={"image": shape}),
        tare.slim(convolution(), input_shapes=["image:1,3,6,8"]),
    ):
        assert shape_of(result.graph.output[0]) == [1, 4, 6, 8]
        assert shape_of(result.graph.value_info[0]) == [1, 4, 6, 8]


def test_shapes_and_data_for_the_check(verifications):
    shapes = {"image": [3, 3, 7, 8]}
    np.save("image.npy", noise(3, 3, 7, 8))
    for result in (
        simplified(convolution(), test_input_shapes=shapes),
        simplified(convolution(), input_shapes=shapes, dynamic_input_shape=True),
        simplified(convolution(), input_data={"image": noise(3, 3, 7, 8)}),
        tare.slim(convolution(), model_check=True, model_check_inputs=["image:3,3,7,8"]),
        tare.slim(convolution(), model_check=True, model_check_inputs=["image:image.npy"]),
    ):
        assert result.graph.input == convolution().graph.input
    assert [each.sizes for each in verifications] == [{"batch": 3, "height": 7}] * 5


def test_the_number_of_runs_and_the_tolerance(verifications):
    simplified(convolution(), 6, check_rtol=1e-2, check_atol=1e-3)
    assert (verifications[0].runs, verifications[0].tolerance) == (6, 1e-3)


def test_what_is_skipped_stays():
    for result in (
        simplified(convolution(), skip_fuse_bn=True),
        simplified(convolution(), skipped_optimizers=["fuse_bn_into_conv"]),
        simplified(convolution(), perform_optimization=False),
        tare.slim(convolution(), skip_fusion_patterns=["FusionConvBN"]),
        tare.slim(convolution(), skip_optimizations=["graph_fusion"]),
    ):
        assert "BatchNormalization" in operators(result)
    assert operators(simplified(convolution(), skip_constant_folding=True)).count("Mul") == 2
    assert operators(tare.slim(convolution(), no_constant_folding=True)).count("Mul") == 2
    assert not simplified(convolution(), skip_shape_inference=True).graph.value_info
    assert not tare.slim(convolution(), no_shape_infer=True).graph.value_info


def test_every_rewrite_stands_for_passes_that_exist():
    everything = list(_peer_arguments._PASSES_OF)
    assert operators(tare.slim(twins(), skip_optimizations=everything)) == operators(twins())


def test_outputs_inputs_and_opset():
    assert operators(simplified(convolution(), unused_output=["y"])) == ["Neg"]
    assert operators(tare.slim(twins(), inputs=["hidden"], outputs=["active"])) == ["Tanh"]
    assert simplified(twins(), target_opset_version=21).opset_import[0].version == 21


@pytest.mark.parametrize("model_check", [False, True])
def test_slim_writes_a_file(model_check, capsys):
    onnx.save(twins(), "m.onnx")
    options = {"save_as_external_data": True, "model_check": model_check, "verbose": True}
    assert tare.slim("m.onnx", "m.onnx", **options) is None
    assert sorted(os.listdir()) == ["m.onnx", "m.onnx.data"]
    assert len(onnx.load("m.onnx").graph.initializer) == 1
    assert "dedup" in capsys.readouterr().out


@pytest.mark.parametrize(
    ("tool", "arguments"),
    [
        (tare.simplify, {"custom_lib": "ops.so"}),
        (tare.simplify, {"tensor_size_threshold": "1KB"}),
        (tare.simplify, {"skipped_optimizers": ["eliminate_deadend"]}),
        (tare.simplify, {"unused_output": ["absent"]}),
        (tare.simplify, {"providers": ["CUDAExecutionProvider"]}),
        (tare.slim, {"dtype": "fp16"}),
        (tare.slim, {"size_threshold": 1024}),
        (tare.slim, {"inspect": True}),
        (tare.slim, {"save_as_external_data": True}),
        (tare.slim, {"model_check_inputs": ["x:1,64"]}),
        (tare.slim, {"input_shapes": ["1,64"]}),
        (tare.slim, {"no_such_argument": 1}),
    ],
)
def test_what_cannot_be_honoured_raises(tool, arguments):
    with pytest.raises((TypeError, ValueError), match=next(iter(arguments))):
        tool(twins(), **arguments)


def test_subgraphs_cannot_be_spared():
    branches = parse("""g (bool which, float[2] x) => (float[2] y) {
      y = If<then_branch = a () => (float[2] p) { p = Neg(x) },
             else_branch = b () => (float[2] q) { q = Abs(x) }>(which)
    }""")
    assert operators(simplified(twins(), include_subgraph=False)) == ["MatMul", "Tanh", "MatMul"]
    assert operators(simplified(branches, include_subgraph=True)) == ["If"]
    with pytest.raises(ValueError, match="include_subgraph"):
        tare.simplify(branches, include_subgraph=False)


def test_shapes_for_the_check_must_fit_the_model_and_its_data():
    with pytest.raises(ValueError, match="differ"):
        tare.simplify(twins(), test_input_shapes={"x": [7, 64]}, input_data={"x": noise(2, 64)})
    with pytest.raises(ValueError, match="does not fit"):
        tare.simplify(twins(), test_input_shapes={"x": [1, 65]})
