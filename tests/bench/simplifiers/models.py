"""Writes three large graphs into a folder: Piper, Swin, and a narrow GPT-2 of 104 layers."""

import shutil
import sys
import tempfile
import warnings
from pathlib import Path

import torch
import torchvision
import transformers
from huggingface_hub import hf_hub_download
from optimum.exporters.onnx import onnx_export_from_model


def piper(path):
    voice = "en/en_US/ljspeech/medium/en_US-ljspeech-medium.onnx"
    shutil.copyfile(hf_hub_download("rhasspy/piper-voices", voice), path)


def swin(path):
    torch.onnx.export(
        torchvision.models.swin_t().eval(),
        (torch.rand(1, 3, 224, 224),),
        path,
        input_names=["image"],
        dynamic_axes={"image": {0: "batch"}},
        opset_version=17,
        dynamo=False,
    )


def deep(path):
    sizes = {"n_layer": 104, "n_embd": 16, "n_head": 2, "vocab_size": 256, "n_positions": 64}
    model = transformers.GPT2LMHeadModel(transformers.GPT2Config(**sizes))
    with tempfile.TemporaryDirectory() as folder:
        onnx_export_from_model(model, folder, task="text-generation", do_validation=False)
        shutil.move(Path(folder) / "model.onnx", path)


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    torch.manual_seed(0)
    folder = Path(sys.argv[1])
    folder.mkdir(parents=True, exist_ok=True)
    for write in (piper, swin, deep):
        path = folder / f"{write.__name__}.onnx"
        if not path.exists():
            write(path.with_suffix(".part"))
            path.with_suffix(".part").rename(path)
