"""Serialises a `PageContent` as JSON, which the page stores and sends back. Parsing it never runs code.

A value other than a scalar or a tuple is `{TYPE NAME: DATA}`. Fields and enum members are stored by name.
"""

import base64
import json
from collections.abc import Iterator
from dataclasses import fields, is_dataclass
from enum import Enum
from typing import Any, get_args, get_type_hints

import numpy as np

from inkmol.extract.content import PageContent


def serialise_content(content: PageContent) -> str:
    """Return `content` as JSON."""
    return json.dumps(_encode_value(content), separators=(",", ":"))


def parse_content(text: str | bytes) -> PageContent:
    """Return the content in `text`, which is from `serialise_content`. Raises ValueError if it is not."""
    try:
        content = _decode_value(json.loads(text))
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
        content = None
    if not isinstance(content, PageContent):
        raise ValueError("the stored page is invalid: remove its file, and add it again")
    return content


def _list_field_names(cls: Any) -> list[str]:
    return [field.name for field in fields(cls)] if is_dataclass(cls) else list(getattr(cls, "_fields", ()))


def _iter_types(annotation: Any) -> Iterator[type]:
    """Yield the enums, dataclasses and named tuples that a value of `annotation` can contain."""
    if isinstance(annotation, type) and (issubclass(annotation, Enum) or _list_field_names(annotation)):
        yield annotation
        hints = {} if issubclass(annotation, Enum) else get_type_hints(annotation)
        children = tuple(hints.values())
    else:
        children = get_args(annotation)
    for child in children:
        yield from _iter_types(child)


_TYPES: dict[str, Any] = {cls.__name__: cls for cls in _iter_types(PageContent)}


def _encode_value(value: Any) -> Any:
    if names := _list_field_names(type(value)):
        return {type(value).__name__: {name: _encode_value(getattr(value, name)) for name in names}}
    match value:
        case Enum() if type(value).__name__ in _TYPES:  # a StrEnum in a field of type str is stored as text
            return {type(value).__name__: value.name}
        case np.generic():
            return _encode_value(value.item())
        case bytes():
            return {"bytes": base64.b64encode(value).decode()}
        case complex():
            return {"complex": [value.real, value.imag]}
        case dict():
            return {"dict": value}
        case tuple() | list():
            return list(map(_encode_value, value))
    return value


def _decode_value(data: Any) -> Any:
    match data:
        case list():
            return tuple(map(_decode_value, data))
        case {"bytes": text}:
            return base64.b64decode(text)
        case {"complex": parts}:
            return complex(*parts)
        case {"dict": mapping}:
            return mapping
        case dict():
            ((name, content),) = data.items()
            if isinstance(content, str):
                return _TYPES[name][content]
            return _TYPES[name](**{field: _decode_value(value) for field, value in content.items()})
    return data
