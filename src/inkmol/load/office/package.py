"""Reads the parts of an Office Open XML package, and the relationships between them."""

import posixpath
import zipfile
from typing import BinaryIO, NamedTuple
from urllib.parse import unquote
from xml.etree.ElementTree import Element

from inkmol.load.backends.archive import read_zip_entry
from inkmol.load.files import get_file_size
from inkmol.load.limits import LoadError, check_byte_count, check_unpacked_bytes
from inkmol.load.xml_tree import check_xml_size, parse_xml


class Relationship(NamedTuple):
    """`kind` is the last segment of its type, such as `slide`. `target` is a part, unless `is_external`."""

    kind: str
    target: str
    is_external: bool


class Package:
    """The parts in the ZIP `file`, whose names ignore case. Its methods raise LoadError."""

    def __init__(self, file: BinaryIO) -> None:
        self._archive = zipfile.ZipFile(file)
        self._entries = {unquote(info.filename).lower(): info for info in self._archive.infolist()}
        check_unpacked_bytes(sum(info.file_size for info in self._entries.values()), get_file_size(file))

    def read_bytes(self, name: str) -> bytes:
        """Return the content of the part `name`."""
        entry = self._get_entry(name)
        check_byte_count(entry.file_size)
        try:
            return read_zip_entry(self._archive, entry, None)
        except Exception as error:  # each decompressor has its own exception types
            raise LoadError(f"cannot unpack {name}: {error}") from error

    def read_xml(self, name: str) -> Element:
        """Return the root element of the part `name`."""
        check_xml_size(self._get_entry(name).file_size)
        return parse_xml(self.read_bytes(name))

    def read_relationships(self, name: str) -> dict[str, Relationship]:
        """Return the relationships of the part `name`, or of the package for "", by identifier."""
        directory, base_name = posixpath.split(name)
        path, relationships = posixpath.join(directory, "_rels", f"{base_name}.rels"), {}
        for element in self.read_xml(path) if path.lower() in self._entries else ():
            target, is_external = unquote(element.get("Target", "")), element.get("TargetMode") == "External"
            if not is_external:
                target = posixpath.normpath(posixpath.join(directory, target)).lstrip("/")
            kind = posixpath.basename(element.get("Type", ""))
            relationships[element.get("Id", "")] = Relationship(kind, target, is_external)
        return relationships

    def close(self) -> None:
        """Free the archive. The caller owns the file."""
        self._archive.close()

    def _get_entry(self, name: str) -> zipfile.ZipInfo:
        if name.lower() not in self._entries:
            raise LoadError(f"the document is broken: it lacks {name}")
        return self._entries[name.lower()]
