"""Assembles a molecule: `Drawing` → `DiagramGraph` → `MolecularGraph` → RDKit molecule."""

from collections.abc import Sequence
from math import inf

from rdkit import Chem, rdBase

from inkmol.chem.assembly import aromatic, missing_strokes, position_variation, projections, repeats, stereo
from inkmol.chem.assembly.diagram import DiagramGraph
from inkmol.chem.assembly.fischer import resolve_fischer_projections
from inkmol.chem.assembly.interpretation import attach_annotations, normalise_bonds, validate_diagram
from inkmol.chem.assembly.molecular_graph import MolecularGraph, Ring
from inkmol.chem.assembly.result import Assembly
from inkmol.chem.assembly.stereo_groups import add_annotated_stereo_groups
from inkmol.chem.assembly.stereo_warnings import report_metal_geometry, report_unused_stereo_bonds
from inkmol.chem.cxsmiles_features import Repeat, Variation, add_repeat, add_variation
from inkmol.chem.labels.abbreviations import Abbreviations
from inkmol.chem.layout import IMPLIED_ATOMS_PROPERTY
from inkmol.chem.markush.variables import assign_stereo, sanitise_mol
from inkmol.core.drawing import Drawing
from inkmol.core.issues import IssueCode

_NODE_INDEX_PROPERTY = "_inkmolNode"


def assemble(
    drawing: Drawing, abbreviations: Abbreviations, *, is_degraded: bool = False, issue_limit: float = inf
) -> Assembly:
    """Build the molecule that `drawing` depicts, expanding its labels with `abbreviations`.

    Set `is_degraded` if the image is so degraded that whole strokes may be missing.
    If `issue_limit` issues are known before the slow steps, only those issues are returned.
    Never raises for a well-formed `drawing`: chemical errors are returned as issues.
    """
    diagram = DiagramGraph(drawing, abbreviations)
    if not diagram.edges:
        return Assembly()
    normalise_bonds(diagram)
    attach_annotations(diagram)
    validate_diagram(diagram)

    graph = MolecularGraph(diagram)
    aromatic.kekulise_rings(graph)
    graph.add_ammonium_charges()
    missing_strokes.check_incomplete_labels(graph)
    restored = missing_strokes.restore_missing_strokes(graph) if is_degraded else drawing
    missing_strokes.report_bare_pairs(graph)
    if len(known_issues := tuple(dict.fromkeys(diagram.issues))) >= issue_limit:
        return Assembly(None, known_issues)
    atom_points = {index for node in graph.nodes for index in node.points}
    points = tuple(sorted(atom_points.union(diagram.auxiliary_points)))

    with rdBase.BlockLogs():
        mol = _build_sanitised_mol(graph)
        if mol is None or any(issue.is_fatal for issue in diagram.issues):
            return Assembly(None, tuple(dict.fromkeys(diagram.issues)), points)
        position_variation.find_variations(graph, rings := mol.GetRingInfo().AtomRings())
        position_variation.report_bonded_circles(graph)
        if graph.variations or graph.repeats:
            repeats.expand_repeats(graph, rings)
            sanitise_mol(mol := graph.to_mol())
            rings = mol.GetRingInfo().AtomRings()
        mol, removed = _finalise_mol(graph, mol, rings)

    confidences = [node.confidence for node in graph.nodes]
    for hydrogen in removed:
        for edge in graph.adjacency[hydrogen]:
            parent = edge.get_neighbour(hydrogen)
            confidences[parent] = min(confidences[parent], confidences[hydrogen], edge.confidence)
    node_indices = [index for index in range(len(graph.nodes)) if index not in removed]
    mol = _add_cxsmiles_features(graph, mol, node_indices)
    if implied := [str(atom) for atom, index in enumerate(node_indices) if not graph.nodes[index].is_drawn]:
        mol.SetProp(IMPLIED_ATOMS_PROPERTY, " ".join(implied))
    atom_confidence = tuple([confidences[index] for index in node_indices])
    edges = [edge for edge in graph.edges if edge.start not in removed and edge.end not in removed]
    bond_confidence = tuple([edge.confidence for edge in edges])
    issues, restored_drawing = tuple(dict.fromkeys(diagram.issues)), None if restored is drawing else restored
    return Assembly(mol, issues, points, atom_confidence, bond_confidence, restored_drawing)


def _build_sanitised_mol(graph: MolecularGraph) -> Chem.Mol | None:
    """Return the molecule of `graph`, or report why it is invalid and return None."""
    if sanitise_mol(mol := graph.to_mol()):
        return mol
    mol = graph.to_mol()
    Chem.SanitizeMol(mol, Chem.SanitizeFlags.SANITIZE_CLEANUP_ORGANOMETALLICS, catchErrors=True)
    errors = Chem.DetectChemistryProblems(mol)
    overvalent = [error.GetAtomIdx() for error in errors if error.GetType() == "AtomValenceException"]
    for index in overvalent:
        symbol = graph.nodes[index].atom.symbol
        graph.report_issue(IssueCode.VALENCE_EXCEEDED, [index], symbol, graph.compute_valence(index))
    if not overvalent:
        graph.report_issue(IssueCode.SANITISATION_FAILED, range(len(graph.nodes)))
    return None


def _add_cxsmiles_features(graph: MolecularGraph, mol: Chem.Mol, node_indices: list[int]) -> Chem.Mol:
    """Add repeat units, variations and stereo groups. `node_indices` has the graph node of each atom."""

    def to_atom_indices(nodes: frozenset[int]) -> frozenset[int]:
        return frozenset(atom for atom, node in enumerate(node_indices) if node in nodes)

    for repeat_count, nodes in graph.repeats:
        add_repeat(mol, Repeat(repeat_count, to_atom_indices(nodes)))
    for dummy_node, nodes in graph.variations:
        add_variation(mol, Variation(node_indices.index(dummy_node), to_atom_indices(nodes)))
    return add_annotated_stereo_groups(mol, graph.diagram, [graph.nodes[i].position for i in node_indices])


def _finalise_mol(graph: MolecularGraph, mol: Chem.Mol, rings: Sequence[Ring]) -> tuple[Chem.Mol, set[int]]:
    """Add coordinates and stereo to `mol` with its `rings`. Remove drawn hydrogens, and list their nodes."""
    projected_atoms = projections.resolve_projections(graph, mol, rings)
    resolve_fischer_projections(graph, mol)
    wedges, has_reversed_edges = stereo.orient_wedges(graph, mol, projected_atoms)
    if has_reversed_edges:
        sanitise_mol(mol := graph.to_mol())
    mol.AddConformer(graph.to_conformer())
    stereo.assign_stereocentres(graph, mol, wedges)
    has_stereo = (
        stereo.assign_double_bonds(graph, mol)
        or wedges
        or any(node.atom.chiral_order for node in graph.nodes)
    )
    if has_stereo:
        assign_stereo(mol)
    report_unused_stereo_bonds(graph, mol, projected_atoms)
    projections.report_bridged_projections(graph, mol, rings)
    report_metal_geometry(graph, mol)

    if removed := {index for index, node in enumerate(graph.nodes) if node.atom.symbol == "H"}:
        for index in removed:
            mol.GetAtomWithIdx(index).SetIntProp(_NODE_INDEX_PROPERTY, index)
        sanitise_mol(mol := Chem.RemoveHs(mol, sanitize=False))
        if mol.GetNumAtoms() > len(graph.nodes) - len(removed):
            retained = (atom for atom in mol.GetAtoms() if atom.HasProp(_NODE_INDEX_PROPERTY))
            removed -= {atom.GetIntProp(_NODE_INDEX_PROPERTY) for atom in retained}
        if has_stereo:
            assign_stereo(mol)
    else:
        mol = mol.GetMol()
    return mol, removed
