"""Small models, and running them."""

import numpy as np
import onnx
import onnxruntime
from onnx import numpy_helper, parser


def parse(text, opset=17, **weights):
    model = parser.parse_model(f'<ir_version: 9, opset_import: ["" : {opset}, "own" : 1]>\n{text}')
    if not any(node.domain for node in model.graph.node):
        del model.opset_import[1]
    for name, array in weights.items():
        model.graph.initializer.append(numpy_helper.from_array(array, name))
    return model


def noise(*shape, seed=0):
    return np.random.default_rng(seed).standard_normal(shape).astype(np.float32)


def twins(side=64):
    """One matrix, stored twice."""
    return parse(
        f"""g (float[batch,{side}] x) => (float[batch,{side}] y) {{
          hidden = MatMul(x, first)
          same = Identity(hidden)
          active = Tanh(same)
          y = MatMul(active, second)
        }}""",
        first=noise(side, side) / 8,
        second=noise(side, side) / 8,
    )


def convolution():
    return parse(
        """g (float[batch,3,height,8] image)
            => (float[batch,4,height,8] y, float[batch,3,height,8] z) {
          two = Constant<value = float {2}>()
          four = Mul(two, two)
          filtered = Conv<pads = [1, 1, 1, 1]>(image, filter)
          normal = BatchNormalization(filtered, scale, bias, mean, variance)
          active = Sigmoid(normal)
          y = Mul(active, four)
          z = Neg(image)
        }""",
        filter=noise(4, 3, 3, 3),
        scale=noise(4, seed=1),
        bias=noise(4, seed=2),
        mean=noise(4, seed=3),
        variance=np.abs(noise(4, seed=4)) + 1,
    )


def unrunnable():
    return parse("""g (float[2] x) => (float[2] y) {
      same = Identity(x)
      y = own.Mystery(same)
    }""")


def endless():
    return parse("""g (float[2] x) => (float[2] y) <int64 turns = {1000000000000}, bool go = {1}> {
      y = Loop<body = b (int64 turn, bool more, float[2] before) => (bool still, float[2] after) {
        still = Identity(more)
        after = Sin(before)
      }>(turns, go, x)
    }""")


def operators(model):
    return [node.op_type for node in model.graph.node]


def shape_of(info):
    return [dim.dim_param or dim.dim_value or None for dim in info.type.tensor_type.shape.dim]


def outputs(model, **feed):
    onnx.checker.check_model(model, full_check=True)
    return onnxruntime.InferenceSession(model.SerializeToString()).run(None, feed)
