"""Extracts the reactions of a stored document, from its structures as the user has corrected them."""

from dataclasses import replace

from rdkit import rdBase

from inkmol.chem import Abbreviations, Status, Structure
from inkmol.chem.markush.substituent import Substituent
from inkmol.chem.reaction import Reaction
from inkmol.core.geometry import AffineTransform
from inkmol.extract.collection import collect_reactions
from inkmol.extract.content import PageContent
from inkmol.extract.source_crops import attach_page_image
from inkmol.reader import Reader
from inkmol.web.images import load_image_url, make_data_url
from inkmol.web.revisions import restore_displayed_structure
from inkmol.web.schema import ReviewReaction, Revision, StoredDocument, StoredPage
from inkmol.web.stored_content import parse_content
from inkmol.write.record import to_full_record

DEPICTION_SIZE_PX = 640, 230


def extract_stored_reactions(document: StoredDocument, abbreviations: Abbreviations) -> list[Reaction]:
    """Return the reactions of `document`, with crops from the pages that have a `picture`."""
    pages = [_restore_page(page, abbreviations) for page in document.pages]
    reactions = collect_reactions(pages, abbreviations)
    return [r for r in reactions if r.status not in (Status.NO_STRUCTURE, Status.ERROR)]


def render_reactions(reader: Reader, document: StoredDocument) -> list[ReviewReaction]:
    """Return the reactions of `document` as the page displays them. `reader` supplies the abbreviations."""
    return list(map(_render_reaction, extract_stored_reactions(document, reader.abbreviations)))


def _render_reaction(reaction: Reaction) -> ReviewReaction:
    members = (*reaction.reactants, *reaction.agents, *reaction.products)
    structures = [member.structure for member in members if member.structure and member.structure.box]
    return ReviewReaction(
        record=to_full_record(reaction),
        box=reaction.box,
        depiction=_draw_reaction(reaction),
        locations=list(dict.fromkeys((structure.page, structure.index) for structure in structures)),
    )


def _draw_reaction(reaction: Reaction) -> str | None:
    from rdkit.Chem.Draw import rdMolDraw2D

    drawn_agents = tuple(
        agent for agent in reaction.agents if agent.structure
    )  # the conditions name the rest
    if (rxn := replace(reaction, agents=drawn_agents).rxn) is None:
        return None
    canvas = rdMolDraw2D.MolDraw2DSVG(*DEPICTION_SIZE_PX)
    canvas.drawOptions().useBWAtomPalette()
    try:
        with rdBase.BlockLogs():
            canvas.DrawReaction(rxn)
    except (ValueError, RuntimeError):  # the page still shows the reaction's SMILES
        return None
    canvas.FinishDrawing()
    return make_data_url(canvas.GetDrawingText().encode(), "image/svg+xml")


def _restore_page(page: StoredPage, abbreviations: Abbreviations) -> PageContent:
    """Return the content of `page` with its revisions. A structure without one keeps only its index."""
    content = parse_content(page.content)
    originals = {structure.index: structure for structure in content.structures}
    structures = {
        index: Structure(Status.NO_STRUCTURE, file=original.file, page=original.page, index=index)
        for index, original in originals.items()
    }
    to_pixels = AffineTransform.from_scale(*content.ink_scale)
    for revision in page.revisions:
        index = revision.record["index"]
        structures[index] = _apply_revision(originals.get(index), revision, to_pixels, abbreviations)
    lengths = [s.drawing.compute_bond_length() for s in content.structures if s.drawing]
    has_drawings = any(structure.drawing for structure in structures.values())
    content = content._replace(
        structures=tuple(structures.values()),
        exact_bond_lengths=(*content.exact_bond_lengths, *filter(None, () if has_drawings else lengths)),
    )
    return attach_page_image(content, load_image_url(page.picture)) if page.picture else content


def _apply_revision(
    original: Structure | None, revision: Revision, to_pixels: AffineTransform, abbreviations: Abbreviations
) -> Structure:
    record = revision.record
    if original and (original.cxsmiles, original.message) == (record["cxsmiles"], record["message"]):
        return replace(
            original,
            label=record["label"],
            label_confidence=record.get("label_confidence"),
            caption=record.get("caption", ""),
            properties=record.get("properties", {}),
        )
    structure = restore_displayed_structure(revision, abbreviations)
    values = revision.enumeration.substituents if revision.enumeration else []
    is_same_molecule = original and original.cxsmiles == structure.cxsmiles
    return replace(
        structure,
        box=structure.box and to_pixels.transform_box(structure.box),
        drawing=original.drawing if original and is_same_molecule else None,  # in the page's pixels
        turn=original.turn if original else 0,
        substituents=tuple(Substituent(**value.model_dump()) for value in values),
    )
