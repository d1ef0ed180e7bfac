"""Parses untrusted XML within limits, without loading any external entity."""

from xml.etree.ElementTree import Element, TreeBuilder
from xml.parsers import expat

from inkmol.load.limits import MAX_XML_BYTES, MAX_XML_DEPTH, MAX_XML_NODES, LoadError, TooLargeError

_SEPARATOR = "}"  # follows a namespace, as in ElementTree's names


def parse_xml(data: bytes) -> Element:
    """Return the root of the XML `data`. Raises LoadError if it is malformed or exceeds a limit."""
    check_xml_size(len(data))
    if data.count(b"<") + data.count(b"=") > MAX_XML_NODES:
        raise TooLargeError(f"its XML has over {MAX_XML_NODES:,} tags and attributes")
    builder, depth, reference_count = TreeBuilder(), 0, data.count(b"&")

    def start_element(name: str, attributes: dict[str, str]) -> None:
        nonlocal depth
        if (depth := depth + 1) > MAX_XML_DEPTH:
            raise TooLargeError(f"its XML is nested more than {MAX_XML_DEPTH} levels deep")
        builder.start(_qualify_name(name), {_qualify_name(key): value for key, value in attributes.items()})

    def end_element(name: str) -> None:
        nonlocal depth
        depth -= 1
        builder.end(_qualify_name(name))

    def check_entity(name: str, _: bool, value: str | None, *__: object) -> None:
        # Adobe Illustrator declares its namespaces as entities, so plain text is accepted.
        if value is None or "&" in value or "<" in value:
            raise LoadError(f"its XML entity {name} is external or contains markup, and is not expanded")
        check_xml_size(len(value) * reference_count)

    parser = expat.ParserCreate(namespace_separator=_SEPARATOR)
    parser.buffer_text = parser.specified_attributes = True
    parser.StartElementHandler, parser.EndElementHandler = start_element, end_element
    parser.CharacterDataHandler, parser.EntityDeclHandler = builder.data, check_entity
    try:
        parser.Parse(data, True)
    except LoadError:
        raise
    except (expat.ExpatError, LookupError, ValueError) as error:  # the last two are for encodings
        raise LoadError(f"its XML is broken or truncated: {error}") from error
    return builder.close()


def check_xml_size(byte_count: int) -> None:
    """Raise TooLargeError if `byte_count` exceeds MAX_XML_BYTES."""
    if byte_count > MAX_XML_BYTES:
        raise TooLargeError(f"its XML is too large: the limit is {MAX_XML_BYTES // 10**6} MB")


def get_local_name(name: str) -> str:
    """Return the tag or attribute `name` without its namespace."""
    return name.rpartition(_SEPARATOR)[2]


def _qualify_name(name: str) -> str:
    return "{" + name if _SEPARATOR in name else name
