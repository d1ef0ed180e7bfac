"""Writes a self-contained HTML report of the scores and the mismatches."""

import base64
import io
from html import escape
from pathlib import Path

from rdkit import Chem

from inkmol.chem import export
from inkmol.chem.comparison import parse_named_smiles
from inkmol.evaluate.metrics import MatchResult
from inkmol.evaluate.mismatches import MismatchCollector
from inkmol.evaluate.outcome import Outcome
from inkmol.evaluate.summary import Scores
from inkmol.evaluate.tables import render_score_tables
from inkmol.load import Page, try_load_pages
from inkmol.write import draw_overlay

MAX_IMAGE_SIZE_PX = (1000, 1000)
SIGNATURE = '<!doctype html>\n<html lang="en" data-generator="inkmol evaluate">\n'
STYLE = """
body { font: 15px/1.4 system-ui, sans-serif; color: #1c2430; background: #f3f5f8; margin: 2rem }
section { background: white; border-radius: 8px; padding: 1rem 1.5rem; margin: 1rem 0; overflow-x: auto }
h2 { font-size: 1rem; margin: 0; overflow-wrap: anywhere }
section div { display: grid; grid-template-columns: 3fr 2fr 2fr; gap: 1.5rem; align-items: end }
table { border-collapse: collapse; margin-top: 0.5rem; font-variant-numeric: tabular-nums }
th, td { padding: 0.3rem 0.7rem; text-align: right; vertical-align: top; white-space: nowrap }
td { border-top: 1px solid #dde2ea }
tr > :first-child { text-align: left; padding-left: 0 }
small { display: block; color: #5b6675 }
figure { margin: 0; min-width: 0 }
img { display: block; max-width: 100%; max-height: 30rem }
code { display: block; font-size: 0.8rem; overflow-wrap: anywhere }
@media (max-width: 50rem) { section div { grid-template-columns: 1fr } }
"""


def is_gallery(path: Path) -> bool:
    """Return whether the existing file at `path` is a gallery, and so is safe to overwrite."""
    with path.open("rb") as file:
        return file.read(len(SIGNATURE)) == SIGNATURE.encode()


def write_gallery(path: Path, title: str, scores: Scores, mismatches: MismatchCollector) -> None:
    """Write `scores` and the retained `mismatches` of the dataset called `title` to `path`."""
    outcomes = mismatches.get_sorted_outcomes()
    with path.open("w", encoding="utf-8", errors="backslashreplace", newline="") as file:
        file.write(
            f'{SIGNATURE}<meta charset="utf-8">\n<meta name="viewport" content="width=device-width">\n'
            f"<title>Scores and mismatches in {escape(title)}</title>\n<style>{STYLE}</style>\n"
            f"<h1>Scores on {escape(title)}</h1>\n{render_score_tables(scores)}<h1>Mismatches</h1>\n"
            f"<p>Showing {len(outcomes)} of {mismatches.count}, the most confident first. "
            "Orange marks low confidence.</p>\n"
        )
        file.writelines(map(_render_section, outcomes))
        file.write("</html>\n")


def _render_section(outcome: Outcome) -> str:
    structures, label = outcome.structures, outcome.example.smiles
    details = (f"{item.status}, confidence {item.confidence:.2f}. {item.message}" for item in structures)
    # A single structure keeps the image's layout, which makes the error easier to locate.
    predicted_mol = structures[0].mol if len(structures) == 1 else parse_named_smiles(outcome.smiles)
    return (
        f"<section>\n<h2>{escape(outcome.example.image.name)}</h2>\n"
        f"<p>{_classify_mismatch(outcome.verdict)}: {escape(' '.join(details))}</p>\n<div>\n"
        + _render_figure("Image", _render_overlay(outcome))
        + _render_figure("Prediction", _render_mol(predicted_mol), outcome.smiles)
        + _render_figure("Ground truth", _render_mol(parse_named_smiles(label)), label)
        + "</div>\n</section>\n"
    )


def _classify_mismatch(match: MatchResult) -> str:
    if not match.valid:
        return "No molecule"
    if match.is_markush and (match.exact or match.named):
        return "Variables differ"
    return "Stereo differs" if match.graph else "Another molecule"


def _render_figure(caption: str, image: str, smiles: str = "") -> str:
    return f"<figure>{image}<figcaption><b>{caption}</b><code>{escape(smiles)}</code></figcaption></figure>\n"


def _render_overlay(outcome: Outcome) -> str:
    if not isinstance(page := next(try_load_pages(outcome.example.image)), Page):
        return ""
    overlay = draw_overlay(page, [item for item in outcome.structures if item.page == page.number])
    overlay.thumbnail(MAX_IMAGE_SIZE_PX)
    overlay.save(buffer := io.BytesIO(), "JPEG", quality=80)
    return _embed_image(buffer.getvalue(), "image/jpeg")


def _render_mol(mol: Chem.Mol | None) -> str:
    return "" if mol is None else _embed_image(export.to_svg(mol).encode(), "image/svg+xml")


def _embed_image(data: bytes, media_type: str) -> str:
    return f'<img alt="" src="data:{media_type};base64,{base64.b64encode(data).decode()}">'
