"""End-to-end tests of the page in Chromium."""

import base64
import csv
import json
import zipfile
from pathlib import Path

from documents import make_pdf
from page_helpers import (
    assert_smiles,
    download_export,
    drag_mouse,
    find_csv_rows,
    intercept_request,
    locate_character,
    open_page,
    replace_label,
    upload_file,
)
from playwright.sync_api import expect
from rdkit import Chem
from web_helpers import encode_pages, render_image, render_page, render_png, run_server

from inkmol.core.issues import IssueCode
from inkmol.dataset.reader import read_labelled_directory

PHENOL, CHIRAL, ASPIRIN = "Oc1ccc(Cl)cc1", "C[C@H](O)c1ccccc1", "CC(=O)Oc1ccccc1C(=O)O"


def test_pasted_image_is_read_and_formats_are_copied(page):
    page.evaluate(
        """async (data) => {
            const bytes = Uint8Array.from(atob(data), (character) => character.charCodeAt(0));
            const image = new Blob([bytes], { type: "image/png" });
            await navigator.clipboard.write([new ClipboardItem({ "image/png": image })]);
        }""",
        base64.b64encode(render_png(CHIRAL)).decode(),
    )
    page.keyboard.press("Control+v")
    assert_smiles(page, CHIRAL)
    parsers = {"SMILES": Chem.MolFromSmiles, "InChI": Chem.MolFromInchi, "molfile": Chem.MolFromMolBlock}
    for name, parse in parsers.items():
        page.get_by_role("button", name=f"Copy {name}").click()
        expect(page.locator("#toast")).to_have_text(f"{name[0].upper()}{name[1:]} copied")
        assert Chem.MolToSmiles(parse(page.evaluate("navigator.clipboard.readText()"))) == CHIRAL


def test_example_and_dropped_file_are_read(page):
    page.get_by_text("Try this example").click()
    assert_smiles(page, "CC(=O)NC[C@H]1CN(c2ccc(N3CCOCC3)c(F)c2)C(=O)O1")
    data_transfer = page.evaluate_handle(
        """(bytes) => {
            const dataTransfer = new DataTransfer();
            dataTransfer.items.add(new File([new Uint8Array(bytes)], "dropped.png"));
            return dataTransfer;
        }""",
        list(render_png(PHENOL)),
    )
    page.dispatch_event("body", "drop", {"dataTransfer": data_transfer})
    assert_smiles(page, PHENOL)


def test_pdf_page_shows_boxes_and_reads_a_dragged_box(page):
    upload_file(
        page,
        encode_pages(render_page(), render_page(PHENOL, CHIRAL), render_page(ASPIRIN), file_format="PDF"),
        "paper.pdf",
    )
    expect(page.locator("#items-tab")).to_have_text("Structures 3")
    expect(page.locator("#title")).to_contain_text("paper.pdf")
    page.click("#pages-tab")
    page.locator("#list a", has_text="p. 2").click()
    expect(page.locator("#page-title")).to_have_text("paper.pdf, page 2")
    expect(page.locator(".box")).to_have_count(2)
    page.keyboard.press("ArrowDown")
    expect(page.locator(".box")).to_have_count(1)
    box = page.locator(".box").bounding_box()
    page.locator(".box").click()
    assert_smiles(page, ASPIRIN)

    page.locator("#discard").click()
    expect(page.locator("#items-tab")).to_have_text("Structures 2")
    page.go_back()
    page.go_back()
    expect(page.locator(".box.discarded")).to_be_visible()
    drag_mouse(
        page, (box["x"] - 15, box["y"] - 15), (box["x"] + box["width"] + 15, box["y"] + box["height"] + 15)
    )
    expect(page.locator("#items-tab")).to_have_text("Structures 3")
    assert_smiles(page, ASPIRIN)
    page.fill("#compound-label", "12")
    page.keyboard.press("Enter")
    expect(page.locator("#title")).to_have_text("12 · paper.pdf, page 3")


def test_edits_support_undo_and_survive_reload(page):
    upload_file(page, render_png(PHENOL))
    assert_smiles(page, PHENOL)
    x, y = locate_character(page, "C")
    replace_label(page, "C", "N")
    assert_smiles(page, "Oc1ccc(N)cc1")
    drag_mouse(page, locate_character(page, "N"), (x, y + 60))
    assert_smiles(page, "Oc1ccc(NC)cc1")
    page.mouse.click((x + locate_character(page, "N")[0]) / 2, y + 32)
    page.keyboard.press("2")
    assert_smiles(page, "Oc1ccc(N=C)cc1")

    page.keyboard.press("Control+z")
    assert_smiles(page, "Oc1ccc(NC)cc1")
    page.reload()
    assert_smiles(page, "Oc1ccc(NC)cc1")
    page.keyboard.press("Control+Shift+z")
    assert_smiles(page, "Oc1ccc(N=C)cc1")
    page.mouse.click(*locate_character(page, "O"))
    page.keyboard.press("Delete")
    assert_smiles(page, "c1ccc(N=C)cc1")
    for _ in range(4):
        page.locator("#undo").click()
    assert_smiles(page, PHENOL)
    expect(page.locator("#undo")).to_be_disabled()


def test_lowest_confidence_item_is_first_with_highlights_and_alternatives(page):
    upload_file(page, render_png(ASPIRIN))
    assert_smiles(page, ASPIRIN)
    image = render_image("Oc1ccc(Cl)cc1CC[N+](C)(C)C")
    upload_file(page, encode_pages(image.resize((image.width // 6, image.height // 6))), "small.png")
    expect(page.locator("#title")).to_have_text("small.png")
    expect(page.locator("#list a").first).to_contain_text("small.png")
    assert page.locator("#drawing-pane .warning").count() == page.locator("#source-pane .warning").count() > 0
    alternative = page.locator("#alternatives button").first
    smiles = alternative.get_attribute("title")
    alternative.click()
    expect(page.locator("#smiles")).to_have_text(smiles)
    expect(page.locator("#status")).to_have_text("Changed")


def test_confirm_is_skipped_after_failed_edit_and_on_double_click(page):
    for smiles in (ASPIRIN, CHIRAL, PHENOL):
        upload_file(page, render_png(smiles))
        assert_smiles(page, smiles)
    route = intercept_request(page, "correct", lambda: replace_label(page, "C", "F"))
    page.get_by_role("button", name="Looks right").click()
    route.abort()
    expect(page.locator("#toast")).to_contain_text("does not answer")

    page.get_by_role("button", name="Looks right").dblclick(delay=100)
    expect(page.locator("#toast")).to_contain_text("Confirmed")
    assert len(find_csv_rows(page, "message", IssueCode.CONFIRMED.template)) == 1
    page.keyboard.press("Control+z")
    assert_smiles(page, PHENOL)
    expect(page.locator("#list .confirmed")).to_have_count(0)


def test_pending_label_is_committed_on_navigation(page):
    for smiles in (ASPIRIN, PHENOL):
        upload_file(page, render_png(smiles))
        assert_smiles(page, smiles)
    page.mouse.click(*locate_character(page, "C"))
    page.keyboard.type("Br")
    page.go_back()
    assert_smiles(page, ASPIRIN)
    page.go_forward()
    assert_smiles(page, "Oc1ccc(Br)cc1")


def test_rotation_swaps_dimensions_and_supports_undo(page):
    upload_file(page, render_png(ASPIRIN))
    assert_smiles(page, ASPIRIN)
    *_, width, height = page.locator("#source-pane").get_attribute("viewBox").split()
    page.get_by_role("button", name="Turn").click()
    expect(page.locator("#source-pane")).to_have_attribute("viewBox", f"0 0 {height} {width}")
    expect(page.locator("#status")).not_to_contain_text("Sure")
    page.keyboard.press("Control+z")
    expect(page.locator("#source-pane")).to_have_attribute("viewBox", f"0 0 {width} {height}")
    for _ in range(4):
        page.get_by_role("button", name="Turn").click()
    assert find_csv_rows(page, "smiles", ASPIRIN)


def test_exports_include_edits(page, tmp_path):
    upload_file(page, render_png(ASPIRIN))
    assert_smiles(page, ASPIRIN)
    upload_file(page, render_png(PHENOL))
    assert_smiles(page, PHENOL)
    replace_label(page, "C", "Br")
    page.keyboard.press("Enter")
    expect(page.locator("#list .confirmed")).to_have_count(1)

    expected = [ASPIRIN, "Oc1ccc(Br)cc1"]
    with download_export(page, "CSV").open() as table:
        rows = list(csv.DictReader(table))
    assert [(row["smiles"], row["status"]) for row in rows] == [(smiles, "ok") for smiles in expected]
    assert list(map(Chem.MolToSmiles, Chem.SDMolSupplier(str(download_export(page, "SDF"))))) == expected
    assert expected[1].encode() in zipfile.ZipFile(download_export(page, "Excel")).read(
        "xl/sharedStrings.xml"
    )
    zipfile.ZipFile(download_export(page, "Training folder")).extractall(tmp_path)
    assert [example.smiles for example in read_labelled_directory(tmp_path)] == expected[1:]


def test_tabs_share_edits_and_clear_empties_storage(page, url):
    upload_file(page, render_png(PHENOL))
    assert_smiles(page, PHENOL)
    second_tab = page.context.new_page()
    second_tab.goto(url)
    assert_smiles(second_tab, PHENOL)
    replace_label(second_tab, "C", "F")
    assert_smiles(page, "Oc1ccc(F)cc1")
    page.on("dialog", lambda dialog: dialog.accept())
    page.get_by_role("button", name="Clear").click()
    second_tab.reload()
    expect(second_tab.get_by_text("Try this example")).to_be_visible()


def test_work_stored_in_format_1_opens_and_can_be_edited(browser, url):
    """The fixture is a dump of the database that the page of inkmol 0.1.0 wrote. Never regenerate it."""
    stores = json.loads(Path(__file__).with_name("storage_format_1.json").read_text("utf-8"))
    with open_page(browser, url, stores) as page:
        expect(page.locator("#items-tab")).to_have_text("Structures 2")
        expect(page.locator("#pages-tab")).to_have_text("Pages 3")
        expect(page.locator("#uploads .failed")).to_contain_text("empty.png")
        expect(page.locator("#list a", has_text="confirmed.png")).to_contain_text("Confirmed")

        page.locator("#list a", has_text="edited.png").click()
        assert_smiles(page, PHENOL)
        page.get_by_role("button", name="Redo").click()
        assert_smiles(page, "Oc1ccc(Br)cc1")
        replace_label(page, "O", "N")
        assert_smiles(page, "Nc1ccc(Br)cc1")
        (row,) = find_csv_rows(page, "status", "ok")
        assert (row["file"], row["smiles"]) == ("confirmed.png", "CC(C)CO")

        page.get_by_role("button", name="Show on its page").click()
        expect(page.locator("#page-svg image")).to_have_attribute("href", stores["pictures"][2]["picture"])
        page.locator("#list a", has_text="discarded.png").click()
        page.locator(".box.discarded").click()
        assert_smiles(page, "CC(N)=O")


def test_file_name_is_not_parsed_as_html_and_upload_errors_are_shown(page):
    name = "<img src=x onerror=alert(1)>.png"
    upload_file(page, render_png(PHENOL), name)
    expect(page.locator("#title")).to_have_text(name)
    upload_file(page, b"words", name)
    expect(page.locator("#uploads")).to_contain_text(f"{name}Not a PNG")
    assert not page.locator("img[src=x]").count()
    expect(page.get_by_role("button", name="Try again")).to_have_count(0)

    upload_file(page, make_pdf("", password="key"), "locked.pdf")
    page.get_by_label("Password").fill("key")
    page.keyboard.press("Enter")
    expect(page.locator("#page-title")).to_have_text("locked.pdf")


def test_narrow_viewport_has_no_horizontal_overflow(page):
    page.set_viewport_size({"width": 360, "height": 700})
    upload_file(page, render_png(ASPIRIN), "a" * 100 + ".png")
    assert_smiles(page, ASPIRIN)
    assert page.evaluate("document.documentElement.scrollWidth") == 360


def test_token_comes_from_link_or_dialog(browser):
    with run_server(token="secret") as client:
        with open_page(browser, f"{client.base_url}/#token=secret") as page:
            upload_file(page, render_png(PHENOL))
            assert_smiles(page, PHENOL)
            assert "secret" not in page.url
        with open_page(browser, str(client.base_url)) as page:
            page.get_by_label("Token").fill("secret")
            page.keyboard.press("Enter")
            upload_file(page, render_png(PHENOL))
            assert_smiles(page, PHENOL)


def test_request_sent_before_token_entry_does_not_prompt_again(browser):
    with run_server(token="secret") as client, open_page(browser, str(client.base_url)) as page:
        route = intercept_request(page, "pages", lambda: upload_file(page, render_png(PHENOL)))
        page.get_by_label("Token").fill("secret")
        page.keyboard.press("Enter")
        expect(page.locator("#about")).to_contain_text("with the model")
        route.continue_()
        assert_smiles(page, PHENOL)
