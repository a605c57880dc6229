"""The core works on files, so models and arrays in memory are written to a scratch folder."""

import os
import zipfile
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from tare import _core
from tare._arguments import Inputs, Model

_PROTOBUF_LIMIT = 2**31 - 1


def _plain_array(name: str, value: Any) -> Any:
    import numpy

    if hasattr(value, "detach"):  # A tensor of PyTorch, wherever it is
        value = value.detach().cpu()
        value = value.float() if "bfloat16" in str(value.dtype) else value
    array = numpy.asarray(value)
    if array.dtype.kind == "V":  # bfloat16 and the like, which .npy has no name for
        return array.astype(numpy.float32)
    if array.dtype.kind == "O":
        if not all(isinstance(item, str) for item in array.flat):
            raise TypeError(f"the input {name!r} holds Python objects, not numbers or strings")
        return array.astype(str)
    return array


class Scratch:
    """Removed on leaving `with`. If the process is killed, the next Tare removes it."""

    def __enter__(self) -> "Scratch":
        self._folder = _core.ScratchFolder()
        self.path = self._folder.path()
        self._models = 0
        self._samples = 0
        return self

    def __exit__(self, *exception: object) -> None:
        self._folder.close()

    def model(self, model: Model, name: str = "") -> Path:
        """The model's file. A ModelProto is only read."""
        if isinstance(model, str | os.PathLike):
            return Path(model)
        self._models += 1
        name = name or ("model.onnx" if self._models == 1 else f"model_{self._models}.onnx")
        write_model(model, self.path / name)
        return self.path / name

    def models(self, models: "Model | Iterable[Model]") -> list[Path]:
        is_one = isinstance(models, str) or not isinstance(models, Iterable)
        items: Iterable[Any] = [models] if is_one else models  # type: ignore[assignment]
        paths = [self.model(model) for model in items]
        if not paths:
            raise ValueError("no model was given")
        return paths

    def inputs(self, inputs: "Inputs | None") -> list[Path | str]:
        """A file or folder for each item. Only one sample is in memory at a time."""
        if inputs is None:
            return []
        is_one = isinstance(inputs, str | os.PathLike | Mapping) or hasattr(inputs, "__array__")
        items: Iterable[Any] = [inputs] if is_one else inputs  # type: ignore[assignment]
        paths = [self._sample(item) for item in items]
        if not paths:
            raise ValueError("inputs holds no sample; a generator can be used only once")
        return paths

    def _sample(self, sample: Any) -> Path | str:
        from numpy.lib.format import write_array

        if isinstance(sample, str | os.PathLike):
            return Path(sample)
        # As a DataLoader gives it.
        if isinstance(sample, list | tuple) and len(sample) == 1:
            return self._sample(sample[0])
        # The one array of a file would go to the only input whatever its name, and hide a slip.
        if isinstance(sample, Mapping) and len(sample) == 1 and "=" not in next(iter(sample)):
            ((name, value),) = sample.items()
            return f"{name}={self._sample(_plain_array(name, value))}"
        self._samples += 1
        path = self.path / f"sample_{self._samples}.npz"
        if isinstance(sample, Mapping):
            if not sample:
                raise ValueError("a sample in inputs holds no array")
            with zipfile.ZipFile(path, "w") as archive:
                for name, value in sample.items():
                    with archive.open(f"{name}.npy", "w", force_zip64=True) as entry:
                        write_array(entry, _plain_array(name, value), allow_pickle=False)
            return path
        if not hasattr(sample, "__array__"):
            kind = type(sample).__name__
            raise TypeError(f"a sample is a path, a dict of arrays or one array, not {kind}")
        with path.with_suffix(".npy").open("wb") as file:
            write_array(file, _plain_array("", sample), allow_pickle=False)
        return path.with_suffix(".npy")


def write_model(model: Any, path: Path) -> None:
    import onnx
    from google.protobuf.message import EncodeError

    if not isinstance(model, onnx.ModelProto):
        raise TypeError(f"a model is a path or an onnx.ModelProto, not {type(model).__name__}")
    try:
        encoded = model.SerializeToString()
    except (EncodeError, ValueError):
        encoded = None
    if encoded is not None and len(encoded) <= _PROTOBUF_LIMIT:
        path.write_bytes(encoded)
        return
    # Saving with a data file takes the weights out of the message, so it gets a copy.
    del encoded
    copy = onnx.ModelProto()
    copy.CopyFrom(model)
    onnx.save(
        copy, path, save_as_external_data=True, location=f"{path.name}.data", convert_attribute=True
    )
