"""Benchmarks on whole pages. Each benchmark's docstring is printed as its heading."""

from collections.abc import Iterator, Sequence

from common import BenchmarkInputs, print_heading, print_timing
from datasets import Dataset, Item, Kind
from PIL import Image
from programs import run_osra

from inkmol.dataset.reader import Example
from inkmol.load import count_pages, open_document

A4_SIZE_PX, DPI = (2480, 3508), 300
MARGIN_PX = 220


def benchmark_synthetic_pages(inputs: BenchmarkInputs) -> None:
    """Time a sample of crops pasted onto A4 pages."""
    png_path, pdf_path = inputs.temporary_directory / "page.png", inputs.temporary_directory / "pages.pdf"
    for sample in inputs.list_first_samples(Kind.CROPS):
        examples = [item.examples[0] for item in sample.items]
        pages, examples_by_page = zip(*_compose_pages(examples), strict=True)
        pages[0].save(png_path)
        pages[0].save(pdf_path, save_all=True, append_images=pages[1:], resolution=DPI)
        _compare_programs(inputs, "one page", Item(png_path, examples_by_page[0]), includes_osra=True)
        item = Item(pdf_path, [example for page in examples_by_page for example in page])
        _compare_programs(inputs, f"a PDF of {len(pages)} pages", item, includes_osra=False)


def benchmark_documents(inputs: BenchmarkInputs) -> None:
    """Time each document, and its middle page as an image, which OSRA reads too."""
    png_path = inputs.temporary_directory / "middle.png"
    for item in (item for dataset in inputs.list_samples(Kind.DOCUMENTS) for item in dataset.items):
        page_count = count_pages(item.path) or 1
        with open_document(item.path) as document:
            Image.fromarray((page := document.load_page(page_count // 2 + 1)).image).save(png_path)
        _compare_programs(inputs, f"{item.path.name}, {page_count} pages", item, includes_osra=False)
        _compare_programs(inputs, f"its page {page.number}", Item(png_path, ()), includes_osra=True)


def _compare_programs(inputs: BenchmarkInputs, name: str, item: Item, *, includes_osra: bool) -> None:
    print_heading(dataset := Dataset(name, Kind.DOCUMENTS, [item]))
    for version in inputs.versions:
        print_timing(version.name, version.read_files(dataset.paths), dataset)
    if includes_osra:
        print_timing("OSRA", run_osra(dataset.paths), dataset)


def _compose_pages(examples: Sequence[Example]) -> Iterator[tuple[Image.Image, list[Example]]]:
    """Paste the images in rows, unscaled, and yield each page with its examples. Skip oversized images."""
    max_x, max_y = (side - MARGIN_PX for side in A4_SIZE_PX)
    page, page_examples, x, y, bottom = Image.new("1", A4_SIZE_PX, 1), [], MARGIN_PX, MARGIN_PX, 0
    for example in examples:
        image = Image.open(example.image).convert("1", dither=Image.Dither.NONE)
        if MARGIN_PX + image.width > max_x or MARGIN_PX + image.height > max_y:
            continue
        if x + image.width > max_x:
            x, y = MARGIN_PX, bottom + MARGIN_PX
        if y + image.height > max_y:
            yield page, page_examples
            page, page_examples, x, y, bottom = Image.new("1", A4_SIZE_PX, 1), [], MARGIN_PX, MARGIN_PX, 0
        page.paste(image, (x, y))
        page_examples.append(example)
        x, bottom = x + image.width + MARGIN_PX, max(bottom, y + image.height)
    yield page, page_examples
