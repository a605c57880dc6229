"""Quantizes a model with another tool. Usage: peers.py METHOD MODEL SAMPLES OUT"""

import sys
from pathlib import Path

import numpy as np
import onnx


def read_samples(folder):
    return [dict(np.load(path)) for path in sorted(Path(folder).glob("*.npz"))]


def ort_dynamic(model, _samples, out):
    from onnxruntime import quantization

    quantization.quantize_dynamic(model, out, per_channel=True, reduce_range=True)


def ort_static(model, samples, out):
    from onnxruntime import quantization

    class Reader(quantization.CalibrationDataReader):
        waiting = iter(samples)

        def get_next(self):
            return next(self.waiting, None)

    unsigned = quantization.QuantType.QUInt8
    quantization.quantize_static(
        model, out, Reader(), per_channel=True, activation_type=unsigned, weight_type=unsigned
    )


def ort_blocks(model, out, bits, operators):
    from onnxruntime.quantization import matmul_nbits_quantizer as nbits

    settings = nbits.DefaultWeightOnlyQuantConfig(
        block_size=32, bits=bits, accuracy_level=4, op_types_to_quantize=operators
    )
    quantizer = nbits.MatMulNBitsQuantizer(onnx.load(model), bits=bits, algo_config=settings)
    quantizer.process()
    quantizer.model.save_model_to_file(out)


def ort_8_bits(model, _samples, out):
    ort_blocks(model, out, 8, ("MatMul",))


def ort_4_bits(model, _samples, out):
    ort_blocks(model, out, 4, ("MatMul", "Gather"))


def nncf_static(model, samples, out):
    import nncf

    kind = nncf.ModelType.TRANSFORMER if "input_ids" in samples[0] else None
    source = onnx.load(model)
    if source.opset_import[0].version < 13:
        source = onnx.version_converter.convert_version(source, 13)
    data = nncf.Dataset(samples)
    onnx.save(nncf.quantize(source, data, model_type=kind, subset_size=len(samples)), out)


def nncf_4_bits(model, samples, out):
    import nncf

    source = onnx.version_converter.convert_version(onnx.load(model), 21)
    result = nncf.compress_weights(
        source,
        mode=nncf.CompressWeightsMode.INT4_ASYM,
        group_size=32,
        dataset=nncf.Dataset(samples),
        subset_size=len(samples),
        scale_estimation=True,
    )
    onnx.save(result, out)


if __name__ == "__main__":
    method, model_path, samples_path, out_path = sys.argv[1:]
    globals()[method](model_path, read_samples(samples_path), out_path)
