"""Groups the structures of a page that are components of one salt or solvate."""

from collections.abc import Sequence
from functools import cache, partial

from rdkit import Chem

from inkmol.chem import Structure
from inkmol.chem.counterions import is_counterion
from inkmol.detect.crops import has_separator
from inkmol.detect.layout import PageLayout
from inkmol.extract.box_index import BoxIndex
from inkmol.extract.caption_matching import find_captioned
from inkmol.extract.detection import StructureDetection
from inkmol.extract.text import PageText
from inkmol.extract.thresholds import THRESHOLDS


def group_salt_components(
    detections: Sequence[StructureDetection], layout: PageLayout, text: PageText
) -> list[list[StructureDetection]]:
    """Partition `detections`: a drawn counter-ion or solvent joins its nearest neighbour, if it suits it.

    Neighbours stay apart if `text` has a caption for each, or `layout` has a separator between them.
    """
    packed_mols = (detection.structure.packed_mol for detection in detections)
    mols = {index: Chem.Mol(packed_mol) for index, packed_mol in enumerate(packed_mols) if packed_mol}
    groups = {index: [detection] for index, detection in enumerate(detections)}
    get_captioned = cache(partial(find_captioned, detections, text))
    boxes = BoxIndex(detection.box for detection in detections)
    for index in sorted(mols, key=lambda index: mols[index].GetNumAtoms()):
        box, bond_length = detections[index].box, detections[index].bond_length
        max_distance = THRESHOLDS.max_salt_distance_bonds * bond_length
        near = (i for i in boxes.find_near(box, max_distance, max_distance) if i != index)
        others = [(box.compute_distance(detections[i].box), i) for i in near if i in mols and i in groups]
        distance, parent = min(others, default=(float("inf"), index))
        if (
            distance < max_distance
            and len(groups[index]) == 1
            and not get_captioned() >= {index, parent}
            and is_counterion(mols[index], mols[parent])
            and not has_separator(layout, box, detections[parent].box, bond_length, text.annotation_crops)
        ):
            groups[parent] += groups.pop(index)
    return list(groups.values())


def compute_net_charge(structure: Structure) -> int:
    """Return the formal charge of all the fragments of `structure`, or 0 without a molecule."""
    return Chem.GetFormalCharge(Chem.Mol(structure.packed_mol)) if structure.packed_mol else 0


def has_salt_dot(structure: Structure) -> bool:
    """Return whether a label of `structure` starts with the dot that joins the components of a salt."""
    drawing = structure.drawing
    return bool(drawing and any(drawing.get_label_text(label)[0] in "·." for label in drawing.labels))
