"""Writes the tables of the targets that can be asked: onnxruntime, standard and openvino.

It replaces the version, the opsets and the operators in each file, and keeps the other keys.
`./dev targets --update` runs it.
"""

import json
import os
from collections import defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import onnx
import onnxruntime
import openvino
from onnxruntime.capi import _pybind_state as runtime

Form = dict[str, Any]
Table = dict[str, list[Form]]

FOLDER = Path(__file__).parent
DOMAINS = ("", "ai.onnx.ml", "ai.onnx.preview", "ai.onnx.preview.training", "com.microsoft")
SETS = {
    "floats": "float16 float32 float64",
    "signed": "int8 int16 int32 int64",
    "unsigned": "uint8 uint16 uint32 uint64",
    "float8": "float8e4m3fn float8e4m3fnuz float8e5m2 float8e5m2fnuz",
    "complex": "complex64 complex128",
}
OTHER_TYPES = "bfloat16 bool string int4 uint4 int2 uint2 float4e2m1 float8e8m0"
ELEMENTS = set(" ".join([*SETS.values(), OTHER_TYPES]).split())
CONTAINERS = {"seq": "sequence", "map": "map", "optional": "optional", "sparse_tensor": "sparse"}
EXPANDED = "has no kernel for these types, and is expanded into operators that may lack one too"
# The kernels for recurrent operators refuse the layout with the batch first.
RUNTIME_LIMITS = {name: {"attributes": {"layout": [0]}} for name in ("GRU", "LSTM", "RNN")}


def full_name(domain: str, name: str) -> str:
    return f"{domain}.{name}" if domain else name


def type_words(types: Iterable[str]) -> set[str]:
    """Tare's words for types such as "tensor(float)", without those that it does not know."""
    words = set()
    for text in types:
        outer, _, inner = text.rstrip(")").partition("(")
        word = CONTAINERS.get(outer) or {"float": "float32", "double": "float64"}.get(inner, inner)
        if outer in CONTAINERS or word in ELEMENTS:
            words.add(word)
    return words


def shortened(words: set[str]) -> str:
    for name, members in SETS.items():
        if words >= set(members.split()):
            words = words - set(members.split()) | {name}
    return " ".join(sorted(words))


def typed_form(schema: Any, allowed: dict[str, set[str]]) -> Form:
    """Lists each type variable at the first position that has it."""
    form: Form = {}
    left = dict(allowed)
    for side in ("inputs", "outputs"):
        names = [getattr(each, "type_str", None) or each.typeStr for each in getattr(schema, side)]
        lists = [shortened(left.pop(name, set())) for name in names]
        while lists and not lists[-1]:
            lists.pop()
        if lists:
            form[side] = lists
    return form


def versions(schemas: Iterable[Any]) -> Iterator[tuple[Any, list[int]]]:
    """Each schema with its first opset and, unless it is the newest, its last."""
    by_name = defaultdict(list)
    for schema in schemas:
        if schema.domain in DOMAINS:
            by_name[schema.domain, schema.name].append(schema)
    for _, history in sorted(by_name.items()):
        history.sort(key=lambda schema: schema.since_version)
        for schema, later in zip(history, [*history[1:], None], strict=True):
            last = [later.since_version - 1] if later else []
            if not schema.deprecated:
                yield schema, [schema.since_version, *last]


def add_form(table: Table, schema: Any, opsets: list[int], form: Form) -> None:
    """Lengthens an equal form that ends just before, if there is one."""
    forms = table.setdefault(full_name(schema.domain, schema.name), [])
    for old in forms:
        if old["opsets"][1:] == [opsets[0] - 1] and {**old, "opsets": 0} == {**form, "opsets": 0}:
            old["opsets"] = [old["opsets"][0], *opsets[1:]]
            return
    forms.append({"opsets": opsets, **form})


def schema_types(schema: Any) -> dict[str, set[str]]:
    return {e.type_param_str: type_words(e.allowed_type_strs) for e in schema.type_constraints}


def standard_table() -> Table:
    table: Table = {}
    for schema, opsets in versions(onnx.defs.get_all_schemas_with_history()):
        add_form(table, schema, opsets, typed_form(schema, schema_types(schema)))
    return table


def joined(kernels: list[dict[str, set[str]]]) -> list[dict[str, set[str]]]:
    """Makes one of kernels that differ in a single type variable."""
    for name in sorted({name for kernel in kernels for name in kernel}):
        groups: dict[str, dict[str, set[str]]] = {}
        for kernel in kernels:
            rest = sorted((key, key != name and sorted(words)) for key, words in kernel.items())
            first = groups.setdefault(str(rest), dict(kernel))
            if name in kernel:
                first[name] = first[name] | kernel[name]
        kernels = [groups[key] for key in sorted(groups)]

    def is_within(kernel: dict[str, set[str]], other: dict[str, set[str]]) -> bool:
        return kernel != other and all(words <= other[key] for key, words in kernel.items())

    return [kernel for kernel in kernels if not any(is_within(kernel, each) for each in kernels)]


def runtime_table() -> Table:
    kernels = defaultdict(list)
    for kernel in runtime.get_all_opkernel_def():
        if kernel.provider == "CPUExecutionProvider":
            kernels[kernel.domain, kernel.op_name].append(kernel)
    functions = {
        (schema.domain, schema.name, schema.since_version)
        for schema in onnx.defs.get_all_schemas_with_history()
        if schema.has_function or schema.has_context_dependent_function
    }
    table: Table = {}
    for schema, opsets in versions(runtime.get_all_operator_schema()):
        standard, found = schema_types(schema), []
        for kernel in kernels[schema.domain, schema.name]:
            first, last = kernel.version_range
            # A kernel without an end serves only the version that it was written for.
            if first == schema.since_version or first < schema.since_version <= last < 2**31 - 1:
                types = {key: type_words(each) for key, each in kernel.type_constraints.items()}
                # A float16 node without a kernel is run in float32, between two casts.
                for words in types.values():
                    words |= {"float16"} if "float32" in words else set()
                found.append(
                    {key: words & types.get(key, words) for key, words in standard.items()}
                )
        for allowed in joined([each for each in found if all(each.values())]):
            add_form(
                table,
                schema,
                opsets,
                typed_form(schema, allowed) | RUNTIME_LIMITS.get(schema.name, {}),
            )
        if (schema.domain, schema.name, schema.since_version) in functions:
            if not found:
                usual = {"float16", "float32"}
                allowed = {key: words & usual or words for key, words in standard.items()}
                add_form(table, schema, opsets, typed_form(schema, allowed))
            if standard not in joined(found):
                add_form(table, schema, opsets, {**typed_form(schema, standard), "doubt": EXPANDED})
    # CastLike is expanded into a single Cast.
    table["CastLike"] = [
        {**form, "opsets": [max(form["opsets"][0], 15), *form["opsets"][1:]]}
        for form in table["Cast"]
        if form["opsets"][-1] >= 15
    ]
    return table


def openvino_converts(core: openvino.Core, domain: str, name: str, opset: int) -> bool:
    """Whether it has a rule for the operator. The node is no valid one, so the rule may crash."""
    value = onnx.helper.make_tensor_value_info
    node = onnx.helper.make_node(name, ["x"], ["y"], domain=domain)
    graph = onnx.helper.make_graph(
        [node], "probe", [value("x", 1, [1, 1, 1])], [value("y", 1, None)]
    )
    imports = {"": 21, domain: opset}
    opsets = [onnx.helper.make_opsetid(*each) for each in imports.items()]
    model = onnx.helper.make_model(graph, opset_imports=opsets, ir_version=10)
    if child := os.fork():
        return os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]) != 1
    try:
        core.read_model(model.SerializeToString())
    except RuntimeError as error:
        missing = str(error).partition("No conversion rule found")[2]
        os._exit(1 if f"{name}-" in missing or f".{name}" in missing else 0)
    os._exit(0)


def openvino_table() -> Table:
    """The operators that it converts. Their limits cannot be asked for, and are kept."""
    old = json.loads((FOLDER / "openvino.json").read_text())["operators"]
    core = openvino.Core()
    openvino.frontend.FrontEndManager().load_by_framework("onnx")
    schemas = [*onnx.defs.get_all_schemas_with_history(), *runtime.get_all_operator_schema()]
    newest = {}
    for schema in sorted(schemas, key=lambda schema: schema.since_version):
        if schema.domain in DOMAINS:
            newest[schema.domain, schema.name] = schema.since_version
    table: Table = {}
    for (domain, name), opset in sorted(newest.items()):
        if openvino_converts(core, domain, name, opset):
            forms = old.get(full_name(domain, name), {})
            table[full_name(domain, name)] = forms if isinstance(forms, list) else [forms]
    return table


def opset_ranges(schemas: list[Any]) -> dict[str, list[int]]:
    return {
        domain or "ai.onnx": [1, max(s.since_version for s in schemas if s.domain == domain)]
        for domain in ("", "ai.onnx.ml")
    }


def update(name: str, table: Table, **keys: object) -> None:
    """Writes one key, and one form of an operator, a line."""
    path = FOLDER / f"{name}.json"
    head = {**json.loads(path.read_text()), **keys}
    del head["operators"]
    rows = []
    for operator, forms in table.items():
        lines = ",\n".join(f"      {json.dumps(form)}" for form in forms)
        text = json.dumps(forms[0]) if len(forms) == 1 else f"[\n{lines}]"
        rows.append(f'    "{operator}": {text}')
    fields = "".join(f'  "{key}": {json.dumps(value)},\n' for key, value in head.items())
    path.write_text("{\n" + fields + '  "operators": {\n' + ",\n".join(rows) + "\n  }\n}\n")


if __name__ == "__main__":
    update(
        "standard",
        standard_table(),
        version=onnx.__version__,
        opsets=opset_ranges(onnx.defs.get_all_schemas_with_history()),
        ir_version=onnx.IR_VERSION,
        sets=SETS,
    )
    update(
        "onnxruntime",
        runtime_table(),
        version=onnxruntime.__version__,
        opsets=opset_ranges(runtime.get_all_operator_schema()),
        sets=SETS,
    )
    update("openvino", openvino_table(), version=openvino.__version__.split("-")[0])
