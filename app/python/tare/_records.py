"""Typed views of a command's JSON."""

import html
import types
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any, get_args, get_origin, get_type_hints

_MOST_ROWS = 50


_FIELDS: dict[type, dict[str, Any]] = {}


def _fields(kind: type) -> dict[str, Any]:
    if kind not in _FIELDS:
        hints = get_type_hints(kind)
        _FIELDS[kind] = {name: hint for name, hint in hints.items() if not name.startswith("_")}
    return _FIELDS[kind]


def _typed(value: Any, hint: Any) -> Any:
    if value is None:
        return None
    if get_origin(hint) is types.UnionType:
        return _typed(value, get_args(hint)[0])
    if get_origin(hint) is list:
        return [_typed(item, get_args(hint)[0]) for item in value]
    if get_origin(hint) is dict:
        return {key: _typed(item, get_args(hint)[1]) for key, item in value.items()}
    return hint(value) if isinstance(hint, type) and issubclass(hint, Record) else value


def _is_table(value: Any) -> bool:
    return isinstance(value, list) and bool(value) and isinstance(value[0], Record)


def _cell(value: Any) -> str:
    if _is_table(value):
        return f"{len(value):,}"
    if isinstance(value, bool) or not isinstance(value, int | float):
        items = value if isinstance(value, list) else [] if value is None else [value]
        return html.escape(", ".join(map(str, items)))
    return f"{value:,}" if isinstance(value, int) else f"{value:.4g}"


def _table(rows: list["Record"]) -> str:
    heads = "".join(f"<th>{name}</th>" for name in _fields(type(rows[0])))
    body = "".join(
        "<tr>" + "".join(f"<td>{_cell(value)}</td>" for _, value in row._items()) + "</tr>"
        for row in rows[:_MOST_ROWS]
    )
    rest = f"<p>and {len(rows) - _MOST_ROWS:,} more</p>" if len(rows) > _MOST_ROWS else ""
    return f"<table><tr>{heads}</tr>{body}</table>{rest}"


class Record:
    """An object of the JSON. Each key is an attribute."""

    def __init__(self, values: dict[str, Any], text: str = "") -> None:
        self._values = values
        self._text = text

    # A report may list a hundred thousand changes, so attributes are made on first use. Type
    # checkers do not see this, and so still know which attributes there are.
    if not TYPE_CHECKING:

        def __getattr__(self, name: str) -> Any:
            if name not in _fields(type(self)):
                raise AttributeError(f"{type(self).__name__} has no attribute {name!r}")
            setattr(self, name, _typed(self._values[name], _fields(type(self))[name]))
            return vars(self)[name]

    def __dir__(self) -> list[str]:
        return sorted({*super().__dir__(), *_fields(type(self))})

    def to_dict(self) -> dict[str, Any]:
        """The object as the command line prints it with --json."""
        return self._values

    def _items(self) -> Iterator[tuple[str, Any]]:
        return ((name, getattr(self, name)) for name in _fields(type(self)))

    def __eq__(self, other: object) -> bool:
        return type(other) is type(self) and self._values == other._values

    def __repr__(self) -> str:
        if self._text:
            return self._text.rstrip()
        parts = (
            f"{name}=[{len(value)} items]" if _is_table(value) else f"{name}={value!r}"
            for name, value in self._items()
        )
        return f"{type(self).__name__}({', '.join(parts)})"

    def _repr_html_(self) -> str:
        figures, sections = "", ""
        for name, value in self._items():
            if isinstance(value, Record) or _is_table(value):
                inner = value._repr_html_() if isinstance(value, Record) else _table(value)
                sections += f"<details><summary>{name}</summary>{inner}</details>"
            elif cell := _cell(value):
                figures += f"<tr><th>{name}</th><td>{cell}</td></tr>"
        lead = (
            f"<pre>{html.escape(self._text)}</pre>" if self._text else f"<table>{figures}</table>"
        )
        # The classes keep a notebook from taking dollar signs in names for mathematics.
        return f'<div class="tex2jax_ignore mathjax_ignore">{lead}{sections}</div>'
