"""The arguments that several functions take, and their spelling for the core."""

import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeAlias

if TYPE_CHECKING:
    import numpy
    import onnx

PathLike: TypeAlias = str | os.PathLike[str]
Model: TypeAlias = "PathLike | onnx.ModelProto"
Sample: TypeAlias = "PathLike | Mapping[str, Any] | numpy.ndarray[Any, Any]"
Inputs: TypeAlias = "Sample | Iterable[Sample]"
Names: TypeAlias = str | Iterable[str]
Shapes: TypeAlias = Mapping[str, Sequence[int | str | None]]
Size: TypeAlias = int | float | str
Progress: TypeAlias = bool | Callable[[str, float | None], object] | None


def optional_path(path: PathLike | None) -> Path | None:
    return None if path is None else Path(path)


def names(given: Names | None) -> list[str]:
    return [] if given is None else [given] if isinstance(given, str) else list(given)


def assignments(given: Mapping[str, Any] | None) -> list[str]:
    """{"a": 1, "b": [2, None]} gives "a=1" and "b=2,?"."""

    def spelled(value: Any) -> str:
        if isinstance(value, str) or not isinstance(value, Iterable):
            return "?" if value is None else str(value)
        return ",".join(map(spelled, value))

    return [f"{name}={spelled(value)}" for name, value in (given or {}).items()]


def size_text(size: Size | None) -> str | None:
    if isinstance(size, float):
        if not size.is_integer():
            raise ValueError(f'a size is whole bytes, or text such as "100MB" or "25%", not {size}')
        return str(int(size))
    return None if size is None else str(size)
