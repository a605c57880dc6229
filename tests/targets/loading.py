"""Compares `tare check` with really loading models, in ONNX Runtime and in OpenVINO.

Usage: loading.py TARE [FOLDER...]

Without folders it generates models, and fails if a verdict is wrong. With folders it takes their
.onnx files, and only reports.
"""

import collections
import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

import onnx.parser
import onnxruntime
import openvino

GRAPHS = {
    "relu": "(float[2] x) => (float[2] y) { y = Relu(x) }",
    "open_batch": "(float[n, 2] x) => (float[n, 2] y) { y = Softmax(x) }",
    "half": "(float16[2] x) => (float16[2] y) { y = Erf(x) }",
    "double": "(double[2] x) => (double[2] y) { y = Acosh(x) }",
    "bfloat16": "(bfloat16[2] x) => (bfloat16[2] y) { y = Sqrt(x) }",
    "complex": "(complex64[2] x) => (complex64[2] y) { y = Transpose(x) }",
    "function": "(float[2] x) => (float[2] y) { y = Mish(x) }",
    "determinant": "(float[2, 2] x) => (float y) { y = Det(x) }",
    "text": '(string[2] x) => (bool[2] y) { y = RegexFullMatch<pattern = "a">(x) }',
    "runtime_operator": "(float[2] x) => (float[2] y) { y = com.microsoft.FastGelu(x) }",
    "gpu_operator": "(float[2, 2] x) => (float[2, 2] y) { y = com.microsoft.ComplexMul(x, x) }",
    "custom": "(float[2] x) => (float[2] y) { y = custom.Thing(x) }",
    "in_a_branch": """(bool c, float[2] x) => (float[2] y) {
        y = If(c) <then_branch = a () => (float[2] p) { p = custom.Thing(x) },
                   else_branch = b () => (float[2] q) { q = Neg(x) }> }""",
    "local_function": """(float[2] x) => (float[2] y) { y = custom.Twice(x) }
        <domain: "custom", opset_import: ["": 21]> Twice (a) => (b) { b = Add(a, a) }""",
}
HEADER = '<ir_version: 10, opset_import: ["": 21, "com.microsoft": 1, "custom": 1]> graph '


def load_in_runtime(path):
    options = onnxruntime.SessionOptions()
    options.log_severity_level = 4
    options.intra_op_num_threads = 1
    onnxruntime.InferenceSession(path, options, providers=["CPUExecutionProvider"])


def load_in_openvino(path):
    openvino.Core().compile_model(path, "CPU")


def refusal(load, path):
    """Why the model does not load, or "". A process of its own takes any crash."""
    reading, writing = os.pipe()
    child = os.fork()
    if child == 0:
        try:
            load(str(path))
        except Exception as error:
            os.write(writing, " ".join(str(error).split())[-300:].encode())
        os._exit(0)
    os.close(writing)
    with os.fdopen(reading) as pipe:
        message = pipe.read()
    return message if os.waitpid(child, 0)[1] == 0 else "it crashes"


def compare(tare, target, load, models):
    tally = collections.Counter()
    for path in models:
        run = subprocess.run(
            [tare, "check", path, "--target", target, "--json", "--no-cures"],
            capture_output=True,
            check=False,
        )
        verdict = json.loads(run.stdout)["verdict"] if run.stdout else "fails"
        reason = refusal(load, path)
        if verdict == "unknown":
            tally["cannot tell"] += 1
        elif (verdict == "fails") == bool(reason):
            tally["agree"] += 1
        else:
            tally["missed" if reason else "false alarm"] += 1
            print(f"{target}: {path}: Tare says {verdict}, but {reason or 'it loads'}")
    print(f"{target}: {len(models)} models: {dict(tally)}")
    return tally["agree"] == len(models)


def main(tare, *folders):
    with tempfile.TemporaryDirectory() as scratch:
        for name, text in GRAPHS.items():
            onnx.save(onnx.parser.parse_model(HEADER + text), f"{scratch}/{name}.onnx")
        models = [
            path for top in folders or [scratch] for path in sorted(Path(top).rglob("*.onnx"))
        ]
        agrees = [
            compare(tare, "onnxruntime", load_in_runtime, models),
            compare(tare, "openvino", load_in_openvino, models),
        ]
    return 0 if folders or all(agrees) else 1


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
