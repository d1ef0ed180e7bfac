"""Builds Word, PowerPoint, OLE and ChemDraw files, with the markup that those programs write."""

import itertools
import struct
from io import BytesIO

from documents import make_archive
from rdkit import Chem
from rdkit.Chem import rdDepictor

SCHEMAS = "http://schemas.openxmlformats.org"
RELATIONSHIPS = f"{SCHEMAS}/officeDocument/2006/relationships"
NAMESPACES = (
    f'xmlns:r="{RELATIONSHIPS}" xmlns:a="{SCHEMAS}/drawingml/2006/main" '
    f'xmlns:p="{SCHEMAS}/presentationml/2006/main" xmlns:w="{SCHEMAS}/wordprocessingml/2006/main" '
    f'xmlns:wp="{SCHEMAS}/drawingml/2006/wordprocessingDrawing" xmlns:pic="{SCHEMAS}/drawingml/2006/picture" '
    f'xmlns:mc="{SCHEMAS}/markup-compatibility/2006" xmlns:v="urn:schemas-microsoft-com:vml" '
    'xmlns:o="urn:schemas-microsoft-com:office:office"'
)
EMF = b"\1\0\0\0" + bytes(36) + b" EMF" + bytes(64)
_IDENTIFIERS = itertools.count(10)


def encode_png(image):
    image.save(buffer := BytesIO(), "PNG")
    return buffer.getvalue()


def make_docx(body, media, footnotes=""):
    """A file's name in `media` is also the identifier of its relationship. None makes it a link."""
    own = _list_relationships(media, "media") + _make_relationship("notes", "footnotes", "footnotes.xml")
    parts = {
        "word/document.xml": f"<w:document {NAMESPACES}><w:body>{body}</w:body></w:document>",
        "word/footnotes.xml": f"<w:footnotes {NAMESPACES}><w:footnote>{footnotes}</w:footnote></w:footnotes>",
        "word/_rels/document.xml.rels": _wrap_relationships(own),
        "word/_rels/footnotes.xml.rels": _wrap_relationships(_list_relationships(media, "media")),
    }
    return _make_package("word/document.xml", parts, media)


def make_pptx(slides, media):
    """The parts of `slides` are numbered in reverse, as after reordering."""
    numbers = range(len(slides), 0, -1)
    identifiers = "".join(f'<p:sldId id="{256 + number}" r:id="rId{number}"/>' for number in numbers)
    parts = {
        "ppt/presentation.xml": f"<p:presentation {NAMESPACES}><p:sldIdLst>{identifiers}</p:sldIdLst>"
        '<p:sldSz cx="12192000" cy="6858000"/></p:presentation>',
        "ppt/_rels/presentation.xml.rels": _wrap_relationships(
            "".join(_make_relationship(f"rId{n}", "slide", f"slides/slide{n}.xml") for n in numbers)
        ),
    }
    for number, shapes in zip(numbers, slides, strict=True):
        root = make_group(shapes, (0, 0, 0, 0), (0, 0, 0, 0)).replace("p:grpSp>", "p:spTree>", 1)
        root = root.removesuffix("</p:grpSp>") + "</p:spTree>"
        parts[f"ppt/slides/slide{number}.xml"] = f"<p:sld {NAMESPACES}><p:cSld>{root}</p:cSld></p:sld>"
        relationships = _wrap_relationships(_list_relationships(media, "../media"))
        parts[f"ppt/slides/_rels/slide{number}.xml.rels"] = relationships
    return _make_package("ppt/presentation.xml", parts, media)


def make_picture(name, box=(10, 10, 200, 160), crop="", orientation="", prefix="p"):
    """`box` is in points. `crop` and `orientation` are XML attributes."""
    fill = f'<a:blip r:embed="{name}"/><a:srcRect {crop}/><a:stretch><a:fillRect/></a:stretch>'
    frame = f"<a:xfrm {orientation}>{_format_box(box)}</a:xfrm>"
    return f"<p:pic><p:blipFill>{fill}</p:blipFill><p:spPr>{frame}</p:spPr></p:pic>".replace(
        "p:", f"{prefix}:"
    )


def make_group(shapes, box, child_box):
    frame = _format_box(box) + _format_box(child_box, "chOff", "chExt")
    return f"<p:grpSp><p:grpSpPr><a:xfrm>{frame}</a:xfrm></p:grpSpPr>{shapes}</p:grpSp>"


def make_frame(content, box):
    graphic = f"<a:graphic><a:graphicData>{content}</a:graphicData></a:graphic>"
    return f"<p:graphicFrame><p:xfrm>{_format_box(box)}</p:xfrm>{graphic}</p:graphicFrame>"


def make_slide_object(name, preview, box):
    choice = f'<p:oleObj spid="_x0000_s1026" r:id="{name}"><p:embed/></p:oleObj>'
    fallback = f'<p:oleObj r:id="{name}"><p:embed/>{make_picture(preview, box)}</p:oleObj>'
    return make_frame(make_alternatives(choice, fallback), box)


def make_alternatives(choice, fallback):
    branches = f'<mc:Choice Requires="v">{choice}</mc:Choice><mc:Fallback>{fallback}</mc:Fallback>'
    return f"<mc:AlternateContent>{branches}</mc:AlternateContent>"


def make_word_picture(name, **options):
    graphic = f"<a:graphicData>{make_picture(name, prefix='pic', **options)}</a:graphicData>"
    inline = f"<wp:inline><a:graphic>{graphic}</a:graphic></wp:inline>"
    return f"<w:p><w:r><w:drawing>{inline}</w:drawing></w:r></w:p>"


def make_word_object(name, preview):
    shape = f'<v:shape style="width:90pt;height:60pt" o:ole=""><v:imagedata r:id="{preview}"/></v:shape>'
    ole = f'<o:OLEObject Type="Embed" ProgID="ChemDraw.Document.6.0" r:id="{name}"/>'
    return f"<w:p><w:r><w:object>{shape}{ole}</w:object></w:r></w:p>"


def make_ole(data, stream_name="CONTENTS"):
    """A compound file with one stream: a sector of allocations, one of directory entries, and the data."""
    data = data.ljust(max(4096, -(-len(data) // 512) * 512), b"\0")
    free, end = -1, -2
    header = bytes.fromhex("d0cf11e0a1b11ae1") + bytes(16) + struct.pack("<5H6x", 62, 3, 0xFFFE, 9, 6)
    header += struct.pack("<10i", 0, 1, 1, 0, 4096, end, 0, end, 0, 0)
    allocations = [-3, end, *range(3, 2 + len(data) // 512), end]

    def make_entry(name, entry_type, child, start, size):
        fields = name.encode("utf-16-le"), 2 * len(name) + 2, entry_type, 1, free, free, child, start, size
        return struct.pack("<64sHBB3i36xiq", *fields)

    entries = make_entry("Root Entry", 5, 1, end, 0) + make_entry(stream_name, 2, free, 2, len(data))
    table = struct.pack(f"<{len(allocations)}i", *allocations)
    return header.ljust(512, b"\xff") + table.ljust(512, b"\xff") + entries.ljust(512, b"\0") + data


def make_cdx(*objects):
    page = make_cdx_object(0x8001, {}, *objects)
    return b"VjCD0100\4\3\2\1" + bytes(10) + make_cdx_object(0x8000, {0x0805: _pack_lengths(14.4)}, page)


def make_cdx_object(tag, properties, *children, identifier=None):
    """An integer in `properties` has 16 bits."""
    values = {key: struct.pack("<h", v) if isinstance(v, int) else v for key, v in properties.items()}
    fields = b"".join(struct.pack("<HH", key, len(value)) + value for key, value in values.items())
    return struct.pack("<Hi", tag, identifier or next(_IDENTIFIERS)) + fields + b"".join(children) + b"\0\0"


def make_cdx_text(text, x=0, y=0, is_bold=False):
    """The text is centred on (`x`, `y`), in points."""
    lines = text.split("\r")
    half_width, half_height = 2.5 * max(map(len, lines)), 5 * len(lines)
    box = _pack_lengths(y - half_height, x - half_width, y + half_height, x + half_width)
    return make_cdx_object(
        0x8006, {0x0204: box, 0x0700: struct.pack("<6H", 1, 0, 3, is_bold, 200, 0) + text.encode()}
    )


def make_cdx_graphic(first, second, graphic_type=1, arrow_type=2):
    """By default it is an arrow from `second` to `first`, which are (x, y)."""
    box = _pack_lengths(*first[::-1], *second[::-1])
    return make_cdx_object(0x8007, {0x0204: box, 0x0A00: graphic_type, 0x0A02: arrow_type})


def make_cdx_fragment(smiles, x=0, y=0, labels=()):
    """The dummy atoms take `labels` in order: each is (text, node type), or (text, SMILES) for a group."""
    mol, labels = Chem.MolFromSmiles(smiles, sanitize=False), list(labels)
    Chem.SanitizeMol(mol, Chem.SANITIZE_ALL ^ Chem.SANITIZE_PROPERTIES)
    Chem.AssignStereochemistry(mol)
    Chem.Kekulize(mol, True)
    rdDepictor.Compute2DCoords(mol)
    Chem.WedgeMolBonds(mol, mol.GetConformer())
    identifiers, children = [next(_IDENTIFIERS) for _ in mol.GetAtoms()], []
    for atom, position in zip(mol.GetAtoms(), mol.GetConformer().GetPositions(), strict=True):
        centre = x + 9.6 * position[0], y - 9.6 * position[1]
        properties, nested = {0x0200: _pack_lengths(*centre[::-1])}, []
        if atom.GetAtomicNum():
            properties |= {0x0402: atom.GetAtomicNum(), 0x0421: struct.pack("b", atom.GetFormalCharge())}
        elif not labels:
            properties[0x0400] = 12  # a connection point
        else:
            text, definition = labels.pop(0)
            is_group = isinstance(definition, str)
            properties[0x0400] = 4 if is_group else definition
            nested = [make_cdx_fragment(definition, *centre)] if is_group else []
            nested.append(make_cdx_text(text, *centre))
        children.append(make_cdx_object(0x8004, properties, *nested, identifier=identifiers[atom.GetIdx()]))
    for bond in mol.GetBonds():
        begin, end = (
            struct.pack("<i", identifiers[i]) for i in (bond.GetBeginAtomIdx(), bond.GetEndAtomIdx())
        )
        display = {Chem.BondDir.BEGINWEDGE: 6, Chem.BondDir.BEGINDASH: 3}.get(bond.GetBondDir(), 0)
        order = 1 << int(bond.GetBondTypeAsDouble() - 1)
        children.append(make_cdx_object(0x8005, {0x0604: begin, 0x0605: end, 0x0600: order, 0x0601: display}))
    return make_cdx_object(0x8003, {}, *children)


def make_chemdraw_docx(*objects):
    media = {"object.bin": make_ole(make_cdx(*objects)), "preview.emf": EMF}
    return make_docx(make_word_object(*media), media)


def _pack_lengths(*lengths):
    return b"".join(struct.pack("<i", round(length * 65536)) for length in lengths)


def _format_box(box, offset_tag="off", extent_tag="ext"):
    x, y, width, height = (round(12700 * side) for side in box)
    return f'<a:{offset_tag} x="{x}" y="{y}"/><a:{extent_tag} cx="{width}" cy="{height}"/>'


def _make_relationship(identifier, kind, target, mode="Internal"):
    attributes = f'Type="{RELATIONSHIPS}/{kind}" Target="{target}" TargetMode="{mode}"'
    return f'<Relationship Id="{identifier}" {attributes}/>'


def _list_relationships(media, directory):
    return "".join(
        _make_relationship(name, "image", *((f"{directory}/{name}",) if data else (name, "External")))
        for name, data in media.items()
    )


def _wrap_relationships(elements):
    return f'<Relationships xmlns="{SCHEMAS}/package/2006/relationships">{elements}</Relationships>'


def _make_package(main_name, parts, media):
    parts["[Content_Types].xml"] = f'<Types xmlns="{SCHEMAS}/package/2006/content-types"/>'
    parts["_rels/.rels"] = _wrap_relationships(_make_relationship("rId1", "officeDocument", main_name))
    files = {f"{main_name.partition('/')[0]}/media/{name}": data for name, data in media.items() if data}
    return make_archive({name: text.encode() for name, text in parts.items()} | files)
