import os
import pickle
from pathlib import Path

import numpy as np
import onnx
import pytest
from models import convolution, noise, operators, outputs, parse, shape_of, twins, unrunnable

import tare
from tare._records import Record, _fields


def assert_typed(value, hint=None):
    """Every key of the JSON is a declared attribute, and every attribute is in the JSON."""
    if isinstance(value, Record):
        assert value.to_dict().keys() == _fields(type(value)).keys(), type(value)
        for name, declared in _fields(type(value)).items():
            assert_typed(getattr(value, name), declared)
    elif isinstance(value, list | dict):
        assert hint not in (str, int, float, bool)
        for item in value.values() if isinstance(value, dict) else value:
            assert_typed(item)
    elif hint in (str, int, float, bool):
        assert isinstance(value, hint)


def test_a_model_in_memory_stays_as_it_is_and_nothing_is_written(folder):
    model = twins()
    before = model.SerializeToString()
    result = tare.optimize(model)
    assert model.SerializeToString() == before
    assert len(result.model.graph.initializer) == 1
    assert result.output_bytes == result.model.ByteSize()
    assert result.input_bytes == len(before)
    assert result.verification is None
    assert list(folder.iterdir()) == []


@pytest.mark.parametrize("name", ["a b=c.onnx", "é.json.onnx", os.fsdecode(b"\xff.onnx")])
def test_files_of_any_name(name):
    Path("in" + name).write_bytes(twins().SerializeToString())
    result = tare.optimize("in" + name, Path(name), verify=True)
    assert result.verification.verdict == "passed"
    assert result.output_bytes == os.path.getsize(name)
    os.chdir("..")
    assert operators(result.model) == ["MatMul", "Tanh", "MatMul"]


def test_weights_in_a_data_file_come_back_in_the_message():
    tare.save(twins(), "m.onnx", storage="external")
    assert os.path.getsize("m.onnx") < 1000
    x = noise(2, 64)
    assert np.array_equal(outputs(tare.optimize("m.onnx").model, x=x), outputs(twins(), x=x))
    with pytest.raises((OSError, ValueError), match="m.onnx.data"):
        tare.optimize(onnx.load("m.onnx", load_external_data=False))


def test_a_message_past_protobufs_limit_gets_a_data_file(monkeypatch):
    monkeypatch.setattr("tare._scratch._PROTOBUF_LIMIT", 1000)
    model = twins()
    result = tare.optimize(model)
    assert model == twins()
    assert len(result.files) == 2
    assert result.model.graph.initializer[0].raw_data == model.graph.initializer[0].raw_data


def test_lossy_results_are_verified_on_a_generator():
    samples = ({"x": noise(4, 64, seed=seed)} for seed in range(8))
    result = tare.optimize(twins(), preset="int8", inputs=samples)
    assert result.verification.inputs == "given"
    assert result.verification.runs == 8
    assert 0 < result.verification.error < 0.01
    assert_typed(result)
    with pytest.raises(ValueError, match="no sample"):
        tare.optimize(twins(), preset="int8", inputs=samples)


def test_a_budget_is_kept():
    result = tare.optimize(twins(256), max_size=1e5)
    assert result.model.ByteSize() <= 100_000
    assert result.precision.curve
    assert_typed(result)
    with pytest.raises(ValueError, match="25%"):
        tare.optimize(twins(), max_size=0.25)


def test_a_result_that_differs_is_not_written():
    with pytest.raises(tare.VerificationError) as refusal:
        tare.optimize(
            twins(),
            "out.onnx",
            with_passes="sparsify",
            options={"sparsify.share": 0.9},
            max_error=1e-6,
        )
    assert refusal.value.result.verification.verdict == "different"
    assert not os.listdir()


def test_a_result_that_cannot_be_run_says_so():
    with pytest.warns(UserWarning, match="not verified") as caught:
        result = tare.optimize(unrunnable(), verify=True)
    assert not result.verification
    assert caught[0].filename == __file__


def test_a_lossy_result_replaces_its_source_only_when_told_to():
    onnx.save(twins(), "m.onnx")
    with pytest.raises(FileExistsError, match="overwrite=True"):
        tare.optimize("m.onnx", "m.onnx", preset="fp16")
    assert onnx.load("m.onnx") == twins()
    assert tare.optimize("m.onnx", "m.onnx", preset="fp16", overwrite=True).saved


def test_a_result_never_gives_a_later_model_of_its_name():
    result = tare.optimize(twins(), "out.onnx", samples=3)
    assert result.verification.runs == 3
    tare.optimize(convolution(), "out.onnx")
    with pytest.raises(ValueError, match="written again"):
        _ = result.model


def test_a_dry_run_has_a_size_and_no_model():
    result = tare.optimize(twins(), "out.onnx", dry_run=True)
    assert result.output_bytes == tare.optimize(twins()).output_bytes
    assert not os.listdir()
    with pytest.raises(ValueError, match="not saved"):
        _ = result.model


def test_choices_reach_the_core():
    assert "Identity" in operators(tare.optimize(twins(), skip="identity").model)
    assert "Identity" in operators(tare.optimize(twins(), only=[]).model)
    assert "Identity" in operators(tare.remove_unused(twins()).model)
    assert tare.optimize(twins(), keep=["first", "second"], save_recipe="r.json").after.weights == 2
    assert tare.optimize(twins(), recipe="r.json").after.weights == 2
    fixed = tare.optimize(convolution(), shapes={"image": [1, 3, "rows", 8]}).model
    assert shape_of(fixed.graph.input[0]) == [1, 3, "rows", 8]
    with pytest.warns(UserWarning, match='keep "nothing" matches no'):
        tare.optimize(twins(), keep="nothing")


@pytest.mark.parametrize(
    ("arguments", "fault", "words"),
    [
        ({"model": "absent.onnx"}, FileNotFoundError, "absent.onnx"),
        ({"model": "."}, IsADirectoryError, "folder"),
        ({"model": __file__}, ValueError, "test_commands.py"),
        ({"model": onnx.ModelProto()}, ValueError, "read model.onnx"),
        ({"model": 3}, TypeError, "not int"),
        ({"output": "absent/out.onnx"}, FileNotFoundError, "absent"),
        ({"preset": "tiny"}, ValueError, "choose from"),
        ({"max_error": -1}, ValueError, "^max_error"),
        ({"inputs": "absent.npz"}, FileNotFoundError, "absent.npz"),
        ({"inputs": {"x": noise(2, 3)}}, ValueError, '"x"'),
        ({"inputs": {"typo": noise(2, 64)}}, ValueError, "typo"),
        ({"inputs": [(noise(2, 64), 1)]}, TypeError, "not tuple"),
        ({"runtime": "absent.so"}, FileNotFoundError, "absent.so"),
    ],
)
def test_faults_are_ordinary_exceptions(arguments, fault, words):
    with pytest.raises(fault, match=words):
        tare.optimize(**{"model": twins(), **arguments})


def test_every_form_of_inputs():
    x = noise(2, 64)
    np.savez("x.npz", x=x)
    (expected,) = outputs(twins(), x=x)
    for inputs in ({"x": x}, x, [x], "x.npz", Path("x.npz"), [{"x": x.tolist()}], [(x,)]):
        assert np.allclose(tare.run(twins(), inputs=inputs).arrays["y"], expected, atol=1e-6)
    assert len(tare.run(twins(), inputs=["x.npz", {"x": np.asfortranarray(x)}]).arrays) == 2
    words = parse('g (string[2] "a/b") => (string[2] y) { y = Identity("a/b") }')
    given = {"a/b": np.array(["é", "b"], object)}
    assert tare.run(words, inputs=given).arrays["y"].tolist() == ["é", "b"]


def test_inner_values():
    result = tare.run(twins(), "values.npz", values="active", dims={"batch": 3})
    assert result.arrays["active"].shape == (3, 64)
    assert np.array_equal(np.load("values.npz")["active"], result.arrays["active"])
    assert_typed(result)


def test_verify_is_true_only_if_it_passed():
    other = twins()
    other.graph.node[2].op_type = "Sigmoid"
    assert tare.verify(twins(), twins(), samples=5).runs == 5
    assert tare.verify(twins(), twins())
    different = tare.verify(twins(), other, by_node=True)
    assert different.verdict == "different" and not different
    assert different.causes[0].name == "active"
    assert_typed(different)
    assert tare.verify(unrunnable(), unrunnable()).verdict == "not verified"


def test_the_commands_that_read():
    report = tare.inspect(twins(), dims={"batch": 2}, html="page.html")
    assert report.file_bytes == twins().ByteSize()
    assert report.findings[0].kind == "duplicate-weights"
    assert report.estimate.multiply_adds == 2 * 2 * 64 * 64
    assert "<html" in Path("page.html").read_text()
    check = tare.check(unrunnable(), "standard")
    assert check.verdict != "runs" and check.findings[0].op.endswith("Mystery")
    diff = tare.diff(twins(), tare.optimize(twins()).model)
    assert not diff.same and tare.diff(twins(), twins()).same
    duplicates = tare.duplicates([twins(), twins()])
    assert duplicates.wasted_bytes == 3 * 64 * 64 * 4
    profile = tare.profile(twins(), twins(), threads=1)
    assert profile.seconds > 0 and profile.other.nodes
    assert_typed([report, check, diff, duplicates, profile])


def test_a_folder_and_its_variants():
    os.mkdir("in")
    onnx.save(twins(), "in/a.onnx")
    Path("in/b.onnx").write_text("not a model")
    with pytest.warns(UserWarning, match="b.onnx"):
        report = tare.optimize_all("in", "out")
    assert (report.complete, report.saved, os.listdir("out")) == (False, 1, ["a.onnx"])
    assert_typed(report)
    report = tare.optimize_all(["in/a.onnx"], variants=True)
    assert [each.verified for each in report.results] == [True] * 4
    assert "a_q4f16.onnx" in os.listdir("in")


def test_a_price_is_the_size_of_the_result():
    assert tare.price(twins()).output_bytes == tare.optimize(twins()).output_bytes
    assert tare.price(twins(), preset="int8").output_bytes < 0.2 * twins().ByteSize()


def test_extract():
    part = tare.extract(twins(), inputs="hidden", outputs=["active"]).model
    assert operators(part) == ["Identity", "Tanh"]


def test_share():
    result = tare.share([twins(), twins()], "shared", verify=True)
    assert sorted(os.listdir("shared")) == sorted(file.name for file in result.files)
    assert result.output_bytes < 0.3 * result.input_bytes
    assert all(source.verification for source in result.sources)
    assert_typed(result)


def test_merge_decoders():
    weight = noise(64, 64)
    no_past = parse(
        """g (float[1,length,64] x) => (float[1,length,64] y, float[1,length,64] "present.0.key") {
          "present.0.key" = MatMul(x, w)
          y = Tanh("present.0.key")
        }""",
        w=weight,
    )
    with_past = parse(
        """g (float[1,length,64] x, float[1,past,64] "past_key_values.0.key")
            => (float[1,length,64] y, float[1,total,64] "present.0.key") {
          key = MatMul(x, w)
          "present.0.key" = Concat<axis = 1>("past_key_values.0.key", key)
          y = Tanh(key)
        }""",
        w=weight,
    )
    result = tare.merge_decoders(no_past, with_past)
    assert "If" in operators(result.model)
    assert result.output_bytes < 0.6 * result.input_bytes


def test_results_print_and_keep_a_models_text_as_text():
    model = twins()
    model.graph.initializer[1].name = model.graph.node[3].input[1] = "<script>\x1b[2J"
    for result in (tare.optimize(model), tare.duplicates(model), tare.inspect(model)):
        assert "<script>" not in result._repr_html_()
        assert "\x1b" not in str(result)
        assert pickle.loads(pickle.dumps(result)) == result
    assert "&lt;script&gt;" in tare.duplicates(model).groups[0]._repr_html_()
    assert "dedup" in str(tare.optimize(model))
    assert repr(tare.optimize(model).after).startswith("Totals(file_bytes=")
