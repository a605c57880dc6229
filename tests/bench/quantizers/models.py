"""Exports three trained models, each with samples to calibrate on and others to judge by.

The text is from Debian's `fortunes`, and the photographs come with scikit-image.
"""

import shutil
import sys
from pathlib import Path

import numpy as np
import onnx
from huggingface_hub import hf_hub_download
from tokenizers import Tokenizer

TOPICS = {
    "calibrate": ["art", "cookie", "kids", "people", "politics", "wisdom", "work", "humorists"],
    "judge": ["computers", "education", "food", "law", "literature", "science"],
}
PHOTOS = {
    "calibrate": ["astronaut", "coins", "hubble_deep_field", "immunohistochemistry", "grass"],
    "judge": ["camera", "chelsea", "coffee", "rocket"],
}


def write_samples(folder, samples_for):
    for purpose in TOPICS:
        (folder / purpose).mkdir()
        for number, sample in enumerate(samples_for(purpose)):
            np.savez(folder / purpose / f"{number:04}.npz", **sample)


def fortunes(topic):
    text = Path("/usr/share/games/fortunes", topic).read_text(encoding="latin-1")
    return [" ".join(entry.split()) for entry in text.split("\n%\n") if entry.isascii()]


def load_tokenizer(repository):
    tokenizer = Tokenizer.from_file(hf_hub_download(repository, "tokenizer.json"))
    tokenizer.no_padding()
    return tokenizer


def export_smollm2(folder):
    from optimum.exporters.onnx import main_export

    repository, length = "HuggingFaceTB/SmolLM2-135M-Instruct", 256
    main_export(repository, folder, task="text-generation-with-past", do_validation=False)
    shared = {"attention_mask": np.ones((1, length), "int64"), "position_ids": [range(length)]}
    for cache in onnx.load(folder / "model.onnx").graph.input:
        dims = [dim.dim_value for dim in cache.type.tensor_type.shape.dim]
        if len(dims) == 4:
            shared[cache.name] = np.empty((1, dims[1], 0, dims[3]), "float32")
    tokenizer = load_tokenizer(repository)

    def samples_for(purpose):
        for topic in TOPICS[purpose]:
            ids = tokenizer.encode("\n\n".join(t for t in fortunes(topic) if len(t) > 250)).ids
            for window in range(2 if purpose == "calibrate" else 1):
                yield shared | {"input_ids": [ids[window * length :][:length]]}

    write_samples(folder, samples_for)


def export_minilm(folder):
    repository = "Xenova/all-MiniLM-L6-v2"
    shutil.copyfile(hf_hub_download(repository, "onnx/model.onnx"), folder / "model.onnx")
    tokenizer = load_tokenizer(repository)

    def samples_for(purpose):
        for topic in TOPICS[purpose]:
            for text in [t for t in fortunes(topic) if 80 < len(t) < 300][:16]:
                found = tokenizer.encode(text)
                yield {
                    "input_ids": [found.ids],
                    "attention_mask": [found.attention_mask],
                    "token_type_ids": [found.type_ids],
                }

    write_samples(folder, samples_for)


def export_resnet18(folder):
    import skimage.data
    import timm
    import torch
    from PIL import Image

    network = timm.create_model("hf_hub:timm/resnet18.a1_in1k", pretrained=True).eval()
    example = (torch.zeros(1, 3, 224, 224),)
    names = {"input_names": ["image"], "output_names": ["logits"]}
    torch.onnx.export(network, example, folder / "model.onnx", dynamo=False, **names)
    settings = timm.data.resolve_model_data_config(network)
    crop = timm.data.create_transform(
        **settings, is_training=True, scale=(0.3, 1), color_jitter=None
    )
    torch.manual_seed(0)

    def samples_for(purpose):
        for name in PHOTOS[purpose]:
            photo = Image.fromarray(getattr(skimage.data, name)()).convert("RGB")
            for _ in range(16):
                yield {"image": crop(photo)[None].numpy()}

    write_samples(folder, samples_for)


if __name__ == "__main__":
    import random

    random.seed(0)
    for export in export_minilm, export_resnet18, export_smollm2:
        done = Path(sys.argv[1], export.__name__.removeprefix("export_"))
        if not done.exists():
            partial = done.with_suffix(".partial")
            shutil.rmtree(partial, ignore_errors=True)
            partial.mkdir(parents=True)
            export(partial)
            partial.rename(done)
