"""Times tare.slim, onnxsim and OnnxSlim from ModelProto to ModelProto. None checks its result."""

import statistics
import sys
import time

import onnx
import onnxsim
import onnxslim

import tare

TOOLS = {
    "Tare": tare.slim,
    "onnxsim": lambda model: onnxsim.simplify(model, check_n=0, certify=False)[0],
    "OnnxSlim": lambda model: onnxslim.slim(model, model_check=False),
    # What any tool outside Python's protobuf must pay.
    "To bytes and back": lambda model: onnx.ModelProto.FromString(model.SerializeToString()),
}
TURNS = 3


def race(path):
    seconds, nodes = {name: [] for name in TOOLS}, {}
    for _ in range(TURNS):
        for name, tool in TOOLS.items():
            # The peers change the model that they are given.
            model = onnx.load(path)
            start = time.perf_counter()
            result = tool(model)
            seconds[name].append(time.perf_counter() - start)
            nodes[name] = len(result.graph.node)
            del result
    medians = {name: statistics.median(times) for name, times in seconds.items()}
    cells = [f"{medians[name]:.2f} s, {nodes[name]:,}" for name in TOOLS]
    ratio = min(medians["onnxsim"], medians["OnnxSlim"]) / medians["Tare"]
    print(
        f"| {path} | {len(onnx.load(path).graph.node):,} | {' | '.join(cells)} | {ratio:.1f} |",
        flush=True,
    )


if __name__ == "__main__":
    print(f"| Model | Nodes | {' | '.join(TOOLS)} | Times as quick as the quicker |")
    for model_path in sys.argv[1:]:
        race(model_path)
