"""Sets Tare beside other quantizers on trained models, and prints a table in Markdown.

Usage: compare.py TARE MODELS [NAME...]
"""

import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import onnxruntime
import psutil
from peers import read_samples

# A list holds Tare's flags, and a string names a method of peers.py.
CONTESTS = {
    "smollm2": {
        "Tare `--preset int8`": ["--preset", "int8"],
        "ONNX Runtime, MatMulNBits at 8 bits": "ort_8_bits",
        "Tare `--max-size 106MB`, with inputs": ["--max-size", "106MB", "--inputs"],
        "ONNX Runtime, MatMulNBits at 4 bits": "ort_4_bits",
        "NNCF, 4 bits with scale estimation": "nncf_4_bits",
    },
    "minilm": {
        "Tare `--preset int8`, with inputs": ["--preset", "int8", "--inputs"],
        "ONNX Runtime, dynamic": "ort_dynamic",
        "NNCF, static": "nncf_static",
    },
    "resnet18": {
        "Tare `--preset int8`, with inputs": ["--preset", "int8", "--inputs"],
        "ONNX Runtime, static": "ort_static",
        "NNCF, static": "nncf_static",
    },
}


def run_tool(command):
    """Processor seconds and peak bytes, with its workers, and without the files that they map."""
    before, peak = psutil.Process().cpu_times(), 0
    with tempfile.TemporaryFile() as log:
        tool = psutil.Popen(command, stdout=log, stderr=log)
        while tool.poll() is None:
            try:
                family = [each.memory_info() for each in [tool, *tool.children(recursive=True)]]
                peak = max(peak, sum(memory.rss - memory.shared for memory in family))
            except psutil.NoSuchProcess:
                pass
            time.sleep(0.05)
        if tool.returncode != 0:
            log.seek(0)
            raise RuntimeError(log.read().decode(errors="replace").strip().splitlines()[-1])
    after = psutil.Process().cpu_times()
    spent = [times.children_user + times.children_system for times in (before, after)]
    return spent[1] - spent[0], peak


def load(path):
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    return onnxruntime.InferenceSession(path, options)


def log_probabilities(logits):
    return logits - np.logaddexp.reduce(logits, axis=-1, keepdims=True)


def error(name, expected, found):
    if name == "minilm":
        first, second = expected[0].mean(axis=0), found[0].mean(axis=0)
        return 1 - first @ second / np.sqrt((first @ first) * (second @ second))
    first, second = log_probabilities(expected), log_probabilities(found)
    return np.mean(np.sum(np.exp(first) * (first - second), axis=-1))


def timed_sample(session, sample):
    """For a decoder, the sample's last token after all the others."""
    if "position_ids" not in sample:
        return sample
    step = sample | {key: sample[key][:, -1:] for key in ("input_ids", "position_ids")}
    for output, cache in zip(session.get_outputs()[1:], session.run(None, sample)[1:], strict=True):
        step[output.name.replace("present", "past_key_values")] = cache[:, :, :-1].copy()
    return step


def time_share(original, result, sample):
    def best_of_four(session):
        times = []
        for _ in range(4):
            start = time.process_time()
            session.run(None, sample)
            times.append(time.process_time() - start)
        return min(times)

    return np.median([best_of_four(result) / best_of_four(original) for _ in range(7)])


def compare(tare, folder):
    model, calibration = folder / "model.onnx", folder / "calibrate"
    samples, original = read_samples(folder / "judge"), load(model)
    expected = [original.run(None, sample)[0] for sample in samples]
    step = timed_sample(original, samples[0])
    for label, method in CONTESTS[folder.name].items():
        with tempfile.TemporaryDirectory() as scratch:
            out = Path(scratch, "out.onnx")
            if isinstance(method, str):
                peers = Path(__file__).with_name("peers.py")
                command = [sys.executable, peers, method, model, calibration, out]
            else:
                command = [tare, "optimize", model, "-o", out, *method]
                command += [calibration] if method[-1] == "--inputs" else []
            try:
                seconds, peak = run_tool(command)
            except RuntimeError as failure:
                print(f"| {folder.name} | {label} | failed: {failure} |", flush=True)
                continue
            result = load(out)
            found = (result.run(None, sample)[0] for sample in samples)
            mean = np.mean(
                [error(folder.name, *pair) for pair in zip(expected, found, strict=True)]
            )
            size = sum(path.stat().st_size for path in out.parent.iterdir())
            print(
                f"| {folder.name} | {label} | {size / 1e6:.1f} | {mean:.2g} | "
                f"{time_share(original, result, step):.2f} | {seconds:.0f} | {peak >> 20:,} |",
                flush=True,
            )


if __name__ == "__main__":
    print("| Model | Tool | MB | Error | Time | Tool's processor seconds | Tool's peak, MiB |")
    print("|---|---|--:|--:|--:|--:|--:|")
    for model_name in sys.argv[3:] or CONTESTS:
        compare(sys.argv[1], Path(sys.argv[2], model_name))
