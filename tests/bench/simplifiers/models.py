"""Writes three large graphs into a folder: Piper, Swin, and a narrow GPT-2 of 104 layers."""

import shutil
import sys
import warnings
from pathlib import Path

import torch
import torchvision
import transformers
from huggingface_hub import hf_hub_download


class Logits(torch.nn.Module):
    def __init__(self, model):
        super().__init__()
        self.model = model

    def forward(self, input_ids, attention_mask):
        return self.model(input_ids, attention_mask=attention_mask, use_cache=False).logits


def export(model, inputs, axes, path):
    arguments = tuple(inputs.values())
    torch.onnx.export(
        model.eval(),
        arguments,
        path,
        input_names=list(inputs),
        dynamic_axes=axes,
        opset_version=17,
        dynamo=False,
    )


def piper(path):
    voice = "en/en_US/ljspeech/medium/en_US-ljspeech-medium.onnx"
    shutil.copyfile(hf_hub_download("rhasspy/piper-voices", voice), path)


def swin(path):
    export(
        torchvision.models.swin_t(),
        {"image": torch.rand(1, 3, 224, 224)},
        {"image": {0: "batch"}},
        path,
    )


def deep(path):
    sizes = {"n_layer": 104, "n_embd": 16, "n_head": 2, "vocab_size": 256, "n_positions": 64}
    model = transformers.GPT2LMHeadModel(
        transformers.GPT2Config(**sizes, attn_implementation="eager")
    )
    ids = torch.randint(256, (2, 8))
    inputs = {"input_ids": ids, "attention_mask": torch.ones_like(ids)}
    export(Logits(model), inputs, dict.fromkeys(inputs, {0: "batch", 1: "length"}), path)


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
