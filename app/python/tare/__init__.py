"""Inspect and optimize ONNX models.

    result = tare.optimize("model.onnx", "small.onnx", max_size="25%", inputs=samples)
    print(result.output_bytes, result.verification.error)

A model is a path, or an onnx.ModelProto, which is never changed.
"""

from tare import _core, results
from tare._call import VerificationError
from tare._reading import check, diff, duplicates, inspect
from tare._running import profile, run, verify
from tare._runtime import runtime_library as _runtime_library
from tare._several import merge_decoders, optimize_all, share
from tare._stand_ins import simplify, slim
from tare._view import view
from tare._writing import extract, optimize, price, remove_unused, save

__version__ = _core.version
__all__ = [
    "VerificationError",
    "check",
    "diff",
    "duplicates",
    "extract",
    "inspect",
    "merge_decoders",
    "optimize",
    "optimize_all",
    "price",
    "profile",
    "remove_unused",
    "results",
    "run",
    "save",
    "share",
    "simplify",
    "slim",
    "verify",
    "view",
]

_core.set_default_runtime(_runtime_library())
