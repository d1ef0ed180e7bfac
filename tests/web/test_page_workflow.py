"""End-to-end tests in Chromium of compounds, reactions, the upload queue, the history and the list."""

import csv
import json
import zipfile
from functools import cache

import openpyxl
from documents import make_archive
from office_files import encode_png, make_docx, make_picture, make_pptx, make_word_picture
from page_canvas import PageCanvas
from page_helpers import (
    assert_smiles,
    download_export,
    find_csv_rows,
    get_centre,
    intercept_request,
    replace_label,
    start_download,
    upload_file,
)
from playwright.sync_api import expect
from rdkit import Chem
from web_helpers import encode_pages, render_image, render_png

from inkmol.chem.export import to_svg

PHENOL, ANILINE, TOLUENE = "Oc1ccc(Cl)cc1", "Nc1ccccc1", "Cc1ccccc1"


@cache
def render_scheme():
    """Return a PNG of one generic reaction, whose product has a legend of two compounds."""
    canvas = PageCanvas(1100, 420)
    reactant = canvas.draw_molecule("OC(=O)c1ccc(Cl)cc1", 200, 150, "1")
    product = canvas.draw_molecule("*OC(=O)c1ccc(Cl)cc1 |atomProp:0.atomLabel.R|", 850, 150)
    canvas.draw_arrow(reactant[2] + 40, product[0] - 40, 150)
    canvas.draw_text("HCl", (reactant[2] + product[0]) / 2, 126)
    for row, text in enumerate(("3a, R = Me, 85%", "3b, R = Et, 72%")):
        canvas.draw_text(text, 850, product[3] + 40 + 34 * row)
    return encode_pages(canvas.image)


@cache
def render_tiff():
    return encode_pages(*map(render_image, (PHENOL, ANILINE, TOLUENE)), file_format="TIFF")


def add_molecules(page, **molecules):
    for name, smiles in molecules.items():
        upload_file(page, render_png(smiles), f"{name}.png")
        assert_smiles(page, smiles)


def wait_for_structures(page, count):
    expect(page.locator("#items-tab")).to_have_text(f"Structures {count}")
    expect(page.locator("#uploads li:not(.failed)")).to_have_count(0)


def search_item(page, query):
    page.get_by_label("Search").fill(query)
    page.keyboard.press("Enter")
    page.get_by_label("Search").fill("")
    page.get_by_label("Search").blur()


def drop_paths(page, *paths):
    session = page.context.new_cdp_session(page)
    data = {"items": [], "files": list(map(str, paths)), "dragOperationsMask": 1}
    for event_type in ("dragEnter", "dragOver", "drop"):
        session.send("Input.dispatchDragEvent", {"type": event_type, "x": 300, "y": 300, "data": data})


def fill_field(locator, text):
    locator.fill(text)
    locator.blur()


def test_compounds_and_reactions_follow_their_scaffold(page):
    upload_file(page, render_scheme())
    wait_for_structures(page, 4)
    expect(page.locator("#list .compound b")).to_have_count(2)
    search_item(page, "3a")
    assert_smiles(page, "COC(=O)c1ccc(Cl)cc1")
    expect(page.get_by_label("Value of yield")).to_have_value("85%")
    page.click("#show-scaffold")
    page.click("#copy-plain")
    expect(page.locator("#toast")).to_have_text("Plain SMILES copied")
    assert page.evaluate("navigator.clipboard.readText()") == "*OC(=O)c1ccc(Cl)cc1"
    replace_label(page, "C", "Br")
    expect(page.locator("#compounds button", has_text="3b")).to_have_attribute(
        "title", "CCOC(=O)c1ccc(Br)cc1"
    )
    expect(page.locator("#compounds .uncertain")).to_have_count(2)

    page.click("#reactions-tab")
    expect(page.locator(".reaction").first).to_contain_text("HCl")
    expect(page.locator(".reaction code").first).to_contain_text("Br")
    assert "Br" in download_export(page, "Reactions as an RDfile").read_text()
    assert zipfile.is_zipfile(download_export(page, "Reactions as a workbook"))

    page.keyboard.press("Control+z")
    expect(page.locator("#compounds button", has_text="3b")).to_have_attribute(
        "title", "CCOC(=O)c1ccc(Cl)cc1"
    )
    page.locator("#compounds button", has_text="3b").click()
    fill_field(page.get_by_label("R ="), "iPr")
    assert_smiles(page, "CC(C)OC(=O)c1ccc(Cl)cc1")
    (row,) = find_csv_rows(page, "label", "3b")
    assert (json.loads(row["properties"]), row["parent"], row["status"]) == (
        {"yield": "72%"},
        "1.2",
        "uncertain",
    )

    page.click("#show-scaffold")
    replace_label(page, "C", "X")
    page.locator("#compounds button", has_text="3a").click()
    fill_field(page.get_by_label("X ="), "*C1CC1")
    assert_smiles(page, "COC(=O)c1ccc(C2CC2)cc1")


def test_read_route_returns_enumerated_compounds(page, url):
    file = {"name": "a.png", "mimeType": "image/png", "buffer": render_scheme()}
    records = page.request.post(f"{url}/api/read", multipart={"file": file}).json()
    assert [record["label"] for record in records if record["parent"]] == ["3a", "3b"]


def test_edited_label_caption_and_properties_are_in_every_download(page):
    add_molecules(page, a=PHENOL)
    page.get_by_label("Label", exact=True).click()
    for text, key in (("7b", "Tab"), ("the phenol", "Tab"), ("yield", "Tab"), ("91%", "Enter")):
        page.keyboard.type(text)
        page.keyboard.press(key)
    expect(page.get_by_label("Value of yield")).to_have_value("91%")
    (row,) = find_csv_rows(page, "label", "7b")
    assert (row["caption"], row["properties"], row["status"]) == ("the phenol", '{"yield": "91%"}', "ok")
    (mol,) = Chem.SDMolSupplier(str(download_export(page, "SDF")))
    assert (mol.GetProp("_Name"), mol.GetProp("yield")) == ("7b", "91%")
    with download_export(page, "Excel").open("rb") as file:
        assert "yield" in next(openpyxl.load_workbook(file).active.values)


def test_download_waits_for_pages_and_reload_keeps_queued_files(page):
    add_molecules(page, a="CCCCO")
    intercept_request(page, "pages", lambda: upload_file(page, render_tiff(), "paper.tif"))
    upload_file(page, render_png("CC(C)CN"), "queued.png")
    expect(page.locator("#uploads li")).to_have_count(2)
    start_download(page, "CSV")
    page.get_by_role("button", name="Do not wait").click()
    expect(page.locator("#toast")).to_contain_text(
        "lacks what was not read: paper.tif (not read), queued.png"
    )

    route = intercept_request(page, "pages", page.reload)
    with page.expect_download() as download_info:
        start_download(page, "CSV")
        expect(page.locator("#download-wait")).to_be_visible()
        route.continue_()
    with download_info.value.path().open() as table:
        assert [row["file"] for row in csv.DictReader(table)] == ["a.png", *["paper.tif"] * 3, "queued.png"]


def upload_until_first_page(page, tiff):
    """Upload `tiff` as paper.tif, and end the response after its first page."""
    file = {"name": "paper.tif", "mimeType": "image/tiff", "buffer": tiff}
    lines = (
        page.request.post(f"{page.url}api/pages", multipart={"file": file}).text().splitlines(keepends=True)
    )
    intercept_request(page, "pages", lambda: upload_file(page, tiff, "paper.tif")).fulfill(body=lines[0])


def test_resumed_table_refers_to_compounds_of_a_page_that_was_read(page):
    figure, table = PageCanvas(1100, 420), PageCanvas(700, 320)
    for x, smiles, label in ((200, PHENOL, "3a"), (550, ANILINE, "3b"), (900, TOLUENE, "3c")):
        figure.draw_molecule(smiles, x, 150, label)
    for row, cells in enumerate((("Compound", "Yield"), ("3a", "85%"), ("3b", "72%"), ("3c", "64%"))):
        for column, text in enumerate(cells):
            table.draw_text(text, 200 + 280 * column, 70 + 50 * row)
    upload_until_first_page(page, encode_pages(figure.image, table.image, file_format="TIFF"))
    page.get_by_role("button", name="Try again").click()
    wait_for_structures(page, 6)
    search_item(page, "3b")
    assert_smiles(page, ANILINE)
    expect(page.get_by_label("Value of yield")).to_have_value("72%")


def test_retry_resumes_and_duplicates_ask_and_pages_are_removed(page):
    upload_until_first_page(page, render_tiff())
    expect(page.locator("#uploads .failed")).to_contain_text("1 of 3 pages read")
    page.get_by_role("button", name="Try again").click()
    wait_for_structures(page, 3)
    expect(page.locator("#uploads li")).to_have_count(0)

    page.once("dialog", lambda dialog: dialog.dismiss())
    with page.expect_event("dialog") as dialog_info:
        upload_file(page, render_tiff(), "copy.tif")
    assert "Already added: copy.tif" in dialog_info.value.message
    page.on("dialog", lambda dialog: dialog.accept())
    add_molecules(page, other="CCCCO")
    wait_for_structures(page, 4)

    search_item(page, "page 2")
    assert_smiles(page, ANILINE)
    page.click("#show-page")
    expect(page.locator(".box.marked")).to_be_focused()
    page.keyboard.press("Enter")
    expect(page.locator("#title")).to_have_text("paper.tif, page 2")
    page.click("#show-page")
    page.click("#remove-page")
    wait_for_structures(page, 3)
    page.click("#remove-file")
    wait_for_structures(page, 1)
    page.reload()
    expect(page.locator("#pages-tab")).to_have_text("Pages 1")


def test_toast_undoes_the_action_that_it_names(page):
    add_molecules(page, a=ANILINE, b=PHENOL)
    page.click("#confirm")
    expect(page.locator("#title")).to_have_text("a.png")
    page.click("#discard")
    expect(page.locator("#toast")).to_contain_text("Discarded a.png")
    undo_button = page.locator("#toast button").element_handle()
    page.locator("#list a", has_text="b.png").click()
    undo_button.dispatch_event("click")  # a slow machine may already have hidden the toast
    expect(page.locator("#title")).to_have_text("a.png")
    expect(page.locator("#list a", has_text="b.png")).to_contain_text("Confirmed")
    expect(page.locator("#undo")).to_have_attribute("title", "Undo confirming b.png")


def test_keys_typed_before_the_response_set_the_label_and_do_not_confirm(page):
    add_molecules(page, a=TOLUENE)
    bond = page.locator("#drawing-pane path").first
    route = intercept_request(page, "correct", lambda: page.mouse.dblclick(*get_centre(bond)))
    page.keyboard.type("Si\n")
    route.continue_()
    expect(page.locator("#smiles")).to_contain_text("Si")
    page.keyboard.type("Br\n")
    expect(page.locator("#toast")).to_contain_text("click an atom")
    expect(page.locator("#status")).to_have_text("Changed")


def test_double_click_takes_the_alternative_under_the_pointer(page):
    image = render_image("Oc1ccc(Cl)cc1CC[N+](C)(C)C")
    upload_file(page, encode_pages(image.resize((image.width // 6, image.height // 6))))
    alternative = page.locator("#alternatives button").first
    smiles = alternative.get_attribute("title")
    alternative.hover()
    page.mouse.down()
    page.mouse.up()
    expect(page.locator("#smiles")).to_have_text(smiles)
    page.mouse.down(click_count=2)
    page.mouse.up(click_count=2)
    assert find_csv_rows(page, "cxsmiles", smiles)


def test_training_download_names_what_it_omits(page):
    add_molecules(page, unchecked=TOLUENE, good=ANILINE)
    page.click("#confirm")
    expect(page.locator("#list .confirmed")).to_have_count(1)
    add_molecules(page, unknown=PHENOL)
    replace_label(page, "C", "Qzx")
    page.click("#confirm")
    with zipfile.ZipFile(download_export(page, "Training")) as archive:
        assert sum(name.endswith(".png") for name in archive.namelist()) == 1
        assert "unknown.png: with a label that was not understood" in archive.read("left-out.txt").decode()
    expect(page.locator("#toast")).to_contain_text("1 not confirmed (unchecked.png); 1 with a label")


def test_archive_members_are_read_and_errors_have_no_library_text(page):
    document = make_docx(make_word_picture("a.png"), {"a.png": encode_png(render_image(ANILINE))})
    members = {"a.docx": document, "b.png": render_png(PHENOL), "c.pdf": b"%PDF-1.4 and no more"}
    upload_file(page, make_archive(members), "files.zip")
    wait_for_structures(page, 2)
    expect(page.locator("#uploads li")).to_have_text(["files.zip/c.pdfThe PDF is broken or truncatedDismiss"])


def test_dropped_directory_is_read_and_sorted_and_useless_wedge_is_reported(page, tmp_path):
    (directory := tmp_path / "scans" / "more").mkdir(parents=True)
    (directory / "b.png").write_bytes(render_png("c1ccccc1"))  # no bond of either can make a stereocentre
    (directory.parent / "a.png").write_bytes(render_png("C1CCOCC1"))
    (directory / "notes.txt").write_text("words")
    drop_paths(page, directory.parent)
    wait_for_structures(page, 2)
    page.get_by_label("Sort by").select_option("page")
    expect(page.locator("#list .location")).to_have_text(["scans/a.png", "scans/more/b.png"])
    page.mouse.click(*get_centre(page.locator("#drawing-pane path").last))
    page.keyboard.press("w")
    expect(page.locator("#toast")).to_contain_text("adds no stereochemistry")


def test_dropped_svg_and_slides_are_read(page, tmp_path):
    svg, slides = tmp_path / "drawing.svg", tmp_path / "talk.pptx"
    svg.write_text(to_svg(Chem.MolFromSmiles(PHENOL)))
    pictures = {"a.png": render_png(ANILINE), "b.png": render_png(TOLUENE)}
    slides.write_bytes(make_pptx([make_picture(name) for name in pictures], pictures))
    drop_paths(page, svg, slides)
    wait_for_structures(page, 3)
    for query, smiles in (("drawing", PHENOL), ("talk page 2", TOLUENE)):
        search_item(page, query)
        assert_smiles(page, smiles)
