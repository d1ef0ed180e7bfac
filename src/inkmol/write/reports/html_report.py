"""A self-contained HTML report: each crop beside its redrawing, in ascending order of confidence."""

import json
from collections import Counter, defaultdict
from importlib.resources import files
from itertools import groupby
from pathlib import Path

from inkmol.chem import Status
from inkmol.write.reports.entries import Entry, has_result
from inkmol.write.reports.html_articles import escape_text, render_article
from inkmol.write.reports.subjects import Subject

SECURITY_POLICY = "default-src 'none'; img-src data:; style-src 'unsafe-inline'; script-src 'unsafe-inline'"

type PageGroups = dict[tuple[str, str], list[int]]  # page numbers, by file name and message


def write_html_report(entries_path: Path, output_path: Path, subject: Subject) -> None:
    """Write the report on `subject` for `entries_path` to `output_path`, loading one entry at a time."""
    titles: dict[str, str] = {Status.ERROR: "Could not be read", Status.NO_STRUCTURE: subject.empty_title}
    status_counts: Counter[str] = Counter()
    result_index: list[tuple[float, int]] = []  # each result's confidence and byte offset
    collapsed: dict[str, PageGroups] = {status: defaultdict(list) for status in titles}
    with entries_path.open("rb") as entries, output_path.open("w", encoding="utf-8", newline="") as output:
        for line in entries:
            entry: Entry = json.loads(line)
            record = entry["record"]
            status_counts[record["status"]] += 1
            if has_result(entry):
                result_index.append((record["confidence"], entries.tell() - len(line)))
            else:
                collapsed[record["status"]][record["file"], record["message"]].append(record["page"])

        output.write(_render_header(output_path.stem, subject, len(result_index), status_counts))
        output.writelines(
            _render_collapsed(status, titles[status], groups)
            for status, groups in collapsed.items()
            if groups
        )
        for _, offset in sorted(result_index):
            entries.seek(offset)
            output.write(render_article(json.loads(entries.readline()), subject))
        output.write(f"</main>\n<script>\n{_read_asset('html_report.js')}</script>\n</html>\n")


def _read_asset(file_name: str) -> str:
    return files("inkmol.write.reports").joinpath(file_name).read_text(encoding="utf-8")


def _render_header(title: str, subject: Subject, result_count: int, status_counts: Counter[str]) -> str:
    statuses = [status for status in Status if status_counts[status]]
    options = (f'<option value="{name}">{name} ({status_counts[name]:,})</option>' for name in statuses)
    return f"""<!doctype html>
<html lang="en" data-noun="{subject.noun}">
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="{SECURITY_POLICY}">
<meta name="viewport" content="width=device-width">
<meta name="generator" content="inkmol">
<title>{escape_text(title)}</title>
<style>
{_read_asset("html_report.css")}</style>
<header>
<h1>{escape_text(title)}</h1>
<p>{result_count:,} {subject.noun}{"" if result_count == 1 else "s"}, lowest confidence first.
{subject.legend}</p>
</header>
<search>
<input type="search" aria-label="Filter by text" placeholder="File, page, label, SMILES…" spellcheck="false">
<select aria-label="Filter by status"><option value="">Any status</option>{"".join(options)}</select>
<output></output>
</search>
<main>
"""


def _render_collapsed(status: str, title: str, groups: PageGroups) -> str:
    """Return a collapsed list, under `title`, of the pages with `status`, by file and message."""
    items = "".join(
        f'<li data-status="{status}"><bdi>{escape_text(file_name)}</bdi>, {_format_page_ranges(pages)}: '
        f"<span>{escape_text(message)}</span></li>\n"
        for (file_name, message), pages in groups.items()
    )
    summary = f"{title}: {sum(map(len, groups.values())):,}"
    return f'<details class="{status}"><summary>{summary}</summary><ul>\n{items}</ul></details>\n'


def _format_page_ranges(pages: list[int]) -> str:
    """Return text such as "pages 1–3, 5"."""
    pages = sorted(set(pages))
    runs = [[page for _, page in run] for _, run in groupby(enumerate(pages), lambda pair: pair[1] - pair[0])]
    ranges = ", ".join(f"{run[0]}–{run[-1]}" if len(run) > 1 else str(run[0]) for run in runs)
    return f"pages {ranges}" if len(pages) > 1 else f"page {ranges}"
