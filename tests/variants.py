"""One clean drawing in many file formats, colour schemes and degradations."""

import io
from collections.abc import Callable

import numpy as np
from PIL import ExifTags, Image, ImageDraw, ImageOps
from rdkit import Chem
from rdkit.Chem.Draw import rdMolDraw2D

# Has wedges to carbon and to oxygen, and the atoms with the palest standard colours.
SMILES = "C[C@H](Cl)[C@@H](O)CSc1ccc(F)cc1C(=O)N[C@H](C)C1CCCCC1"
PINK, BLUE, YELLOW = (1, 0.5, 0.5), (0.6, 0.75, 1), (1, 1, 0)


def draw_molecule(smiles=SMILES, size=(700, 420), *, coloured=False, dark=False, highlights=(), fill=None):
    """Draw `smiles` with RDKit. `highlights` divide the atoms between them, and `fill` colours the rings."""
    mol = rdMolDraw2D.PrepareMolForDrawing(Chem.MolFromSmiles(smiles))

    def create_drawer():
        drawer = rdMolDraw2D.MolDraw2DCairo(*size)
        options = drawer.drawOptions()
        options.bondLineWidth = max(2, size[0] / 350)
        options.maxFontSize = -1
        if dark:
            rdMolDraw2D.SetDarkMode(options)
        elif not coloured:
            options.useBWAtomPalette()
        return drawer

    drawer = create_drawer()
    drawer.DrawMolecule(mol)
    positions = [drawer.GetDrawCoords(index) for index in range(mol.GetNumAtoms())]
    drawer.FinishDrawing()
    if not (highlights or fill):
        return Image.open(io.BytesIO(drawer.GetDrawingText())).convert("RGB")

    # Highlights are painted here because RDKit's own would shift the layout from that of the clean image.
    image = Image.new("RGB", (size[0] * 3, size[1] * 3), "black" if dark else "white")
    draw = ImageDraw.Draw(image)
    points = [(3 * point.x, 3 * point.y) for point in positions]
    bond_length = 3 * (positions[0] - positions[1]).Length()
    for ring in mol.GetRingInfo().AtomRings() if fill else ():
        draw.polygon([points[index] for index in ring], fill=_to_rgb8(fill))
    for bond in mol.GetBonds() if highlights else ():
        ends = bond.GetBeginAtomIdx(), bond.GetEndAtomIdx()
        colour = _to_rgb8(highlights[ends[0] * len(highlights) // len(points)])
        draw.line([points[end] for end in ends], fill=colour, width=round(0.25 * bond_length))
        draw.circle(points[ends[0]], 0.28 * bond_length, fill=colour)
    drawer = create_drawer()
    drawer.drawOptions().clearBackground = False
    drawer.DrawMolecule(mol)
    drawer.FinishDrawing()
    strokes = Image.open(io.BytesIO(drawer.GetDrawingText())).convert("RGBA")
    return Image.alpha_composite(image.reduce(3).convert("RGBA"), strokes).convert("RGB")


def _to_rgb8(colour):
    return tuple(round(255 * level) for level in colour)


def encode_image(image, format="PNG", **options):
    file = io.BytesIO()
    image.save(file, format, **options)
    return file.getvalue()


def recolour_image(image, ink_colour, background_colour):
    return ImageOps.colorize(image.convert("L"), ink_colour, background_colour)


def make_transparent(image, ink_colour):
    result = Image.new("RGBA", image.size, ink_colour)
    result.putalpha(ImageOps.invert(image.convert("L")))
    return result


def to_high_bit_depth(image, bits):
    levels = np.asarray(image.convert("L")) / 255 * (2**bits - 1)
    return Image.fromarray(levels.astype(np.uint16))


def encode_with_exif_rotation(image, format):
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = 6
    return encode_image(image.transpose(Image.Transpose.ROTATE_90), format, exif=exif)


def apply_uneven_illumination(image):
    illumination = (
        np.linspace(0.45, 1, image.width)[None, :, None] * np.linspace(1, 0.8, image.height)[:, None, None]
    )
    illuminated = np.asarray(recolour_image(image, "#202030", "#f5ecd8")) * illumination
    noise = np.random.default_rng(0).normal(0, 3, (image.height, image.width, 1))
    return Image.fromarray((illuminated + noise).clip(0, 255).astype(np.uint8))


def add_border(image, colour, width, inset=0):
    result = image.copy()
    box = (inset, inset, image.width - 1 - inset, image.height - 1 - inset)
    ImageDraw.Draw(result).rectangle(box, outline=colour, width=width)
    return result


def add_scanner_shadow(image):
    result = image.copy()
    ImageDraw.Draw(result).polygon([(0, 0), (16, 0), (7, image.height), (0, image.height)], fill="black")
    return result


# Each maps a SMILES to a file whose drawing is pixel-aligned with `draw_molecule(smiles)`.
ALIGNED_VARIANTS: dict[str, Callable[[str], bytes]] = {
    "png": lambda smiles: encode_image(draw_molecule(smiles)),
    "grey": lambda smiles: encode_image(draw_molecule(smiles).convert("L")),
    "bilevel": lambda smiles: encode_image(
        draw_molecule(smiles).convert("1", dither=Image.Dither.NONE), "TIFF", compression="group4"
    ),
    "jpeg": lambda smiles: encode_image(draw_molecule(smiles), "JPEG", quality=40),
    "gif": lambda smiles: encode_image(draw_molecule(smiles, coloured=True), "GIF"),
    "bmp": lambda smiles: encode_image(draw_molecule(smiles), "BMP"),
    "webp": lambda smiles: encode_image(draw_molecule(smiles), "WEBP"),
    "palette": lambda smiles: encode_image(draw_molecule(smiles, coloured=True).quantize(64)),
    "cmyk jpeg": lambda smiles: encode_image(draw_molecule(smiles).convert("CMYK"), "JPEG", quality=90),
    "cmyk tiff": lambda smiles: encode_image(draw_molecule(smiles, coloured=True).convert("CMYK"), "TIFF"),
    "16-bit": lambda smiles: encode_image(to_high_bit_depth(draw_molecule(smiles), 16)),
    "12-bit": lambda smiles: encode_image(to_high_bit_depth(draw_molecule(smiles), 12), "TIFF"),
    "black on transparent": lambda smiles: encode_image(make_transparent(draw_molecule(smiles), "black")),
    "white on transparent": lambda smiles: encode_image(make_transparent(draw_molecule(smiles), "white")),
    "grey and alpha": lambda smiles: encode_image(
        make_transparent(draw_molecule(smiles), "black").convert("LA")
    ),
    "exif jpeg": lambda smiles: encode_with_exif_rotation(draw_molecule(smiles), "JPEG"),
    "exif tiff": lambda smiles: encode_with_exif_rotation(draw_molecule(smiles), "TIFF"),
    "inverted": lambda smiles: encode_image(ImageOps.invert(draw_molecule(smiles))),
    "dark mode": lambda smiles: encode_image(draw_molecule(smiles, dark=True)),
    "blueprint": lambda smiles: encode_image(recolour_image(draw_molecule(smiles), "#e0e8ff", "#1c4a96")),
    "pale": lambda smiles: encode_image(recolour_image(draw_molecule(smiles), "#c8c8c8", "white")),
    "grey background": lambda smiles: encode_image(recolour_image(draw_molecule(smiles), "black", "#707070")),
    "yellow background": lambda smiles: encode_image(recolour_image(draw_molecule(smiles), "navy", "yellow")),
    "uneven illumination": lambda smiles: encode_image(
        apply_uneven_illumination(draw_molecule(smiles)), "JPEG", quality=85
    ),
    "coloured": lambda smiles: encode_image(draw_molecule(smiles, coloured=True)),
    "coloured jpeg": lambda smiles: encode_image(draw_molecule(smiles, coloured=True), "JPEG", quality=75),
    "highlighted": lambda smiles: encode_image(draw_molecule(smiles, highlights=[PINK, BLUE])),
    "highlighted jpeg": lambda smiles: encode_image(
        draw_molecule(smiles, highlights=[PINK, BLUE]), "JPEG", quality=80
    ),
    "highlighted in grey": lambda smiles: encode_image(draw_molecule(smiles, highlights=[PINK]).convert("L")),
    "coloured and highlighted": lambda smiles: encode_image(
        draw_molecule(smiles, coloured=True, highlights=[BLUE])
    ),
    "marker draw": lambda smiles: encode_image(draw_molecule(smiles, highlights=[YELLOW])),
    "filled rings": lambda smiles: encode_image(draw_molecule(smiles, coloured=True, fill=(0.3, 0.6, 1))),
    "framed": lambda smiles: encode_image(add_border(draw_molecule(smiles), "black", 2, inset=4)),
    "scanner border": lambda smiles: encode_image(add_border(draw_molecule(smiles), "#101010", 10)),
    "scanner shadow": lambda smiles: encode_image(add_scanner_shadow(draw_molecule(smiles))),
    "dark panel": lambda smiles: encode_image(add_border(draw_molecule(smiles, dark=True), "white", 10)),
}

# These move or resize the drawing, so only the recognised molecule can be compared.
TRANSFORMED_VARIANTS: dict[str, Callable[[str], bytes]] = {
    "sideways": lambda smiles: encode_image(draw_molecule(smiles).transpose(Image.Transpose.ROTATE_90)),
    "small": lambda smiles: encode_image(draw_molecule(smiles, (320, 200))),
    "large": lambda smiles: encode_image(draw_molecule(smiles, (5000, 3000)).convert("L"), compress_level=1),
    "wide margins": lambda smiles: encode_image(
        ImageOps.expand(draw_molecule(smiles), 900, "white"), compress_level=1
    ),
    "dark panel in wide margins": lambda smiles: encode_image(
        ImageOps.expand(draw_molecule(smiles, dark=True), 300, "white")
    ),
    "fax": lambda smiles: encode_image(
        draw_molecule(smiles, (1400, 840)).convert("L").resize((1400, 404)), "TIFF", dpi=(204, 98)
    ),
}
