"""Finds the ONNX Runtime of this environment, which then runs every model."""

from importlib.util import find_spec
from pathlib import Path


def runtime_library() -> Path:
    """If there is none, a path that says where it should be, for the message."""
    package = find_spec("onnxruntime")
    beside = Path(__file__).absolute().parents[1] / "onnxruntime"
    folder = Path(package.origin).parent if package and package.origin else beside
    libraries = (folder / "capi").glob("libonnxruntime.so*")
    return min(libraries, default=folder / "capi" / "libonnxruntime.so")
