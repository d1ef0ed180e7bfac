"""Reports with images, for manual review. Workers serialise the entries; the file is built at the end."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from inkmol.chem import Structure
from inkmol.chem.reaction import Reaction
from inkmol.write.reports.entries import make_entry
from inkmol.write.reports.html_report import write_html_report
from inkmol.write.reports.subjects import REACTIONS, STRUCTURES, Subject
from inkmol.write.reports.workbook import write_workbook
from inkmol.write.writer import TooManyRowsError, Writer, replace_atomically

MAX_REPORT_ROWS = 5000  # limited by browsers and spreadsheets, not by memory: see docs/reports.md


@dataclass(frozen=True)
class Report(Writer):
    """A format that `build_file(entries_path, output_path, subject)` builds from a file of entries."""

    build_file: Callable[[Path, Path, Subject], None]
    subject: Subject
    max_rows: int = MAX_REPORT_ROWS
    is_streamable = False
    has_crops = True

    def serialise_result(self, result: Structure | Reaction) -> str:
        return make_entry(result)

    def validate_inputs(self, input_count: int, file_names: Iterable[str], pages: Iterable[object]) -> None:
        # Every input has at least one row, and so has each of `pages`.
        if input_count > self.max_rows or any(islice(pages, self.max_rows, None)):
            raise TooManyRowsError(
                f"a report has at most {self.max_rows:,} rows, and the inputs have more pages than that; "
                "use a text format such as csv, or read fewer inputs at a time"
            )

    def validate_row_count(self, row_count: int, page_description: str) -> None:
        if row_count > self.max_rows:
            raise TooManyRowsError(
                f"the report reached its limit of {self.max_rows:,} rows and ends before {page_description}; "
                "read the remaining inputs into another file"
            )

    def get_rows_path(self, output_path: Path) -> Path:
        return output_path.with_name(f"{output_path.name}.rows")

    def finalise_output(self, output_path: Path) -> None:
        """Build the report and replace `output_path` atomically: after any error, it is unchanged."""
        with replace_atomically(output_path) as temporary_path:
            self.build_file(self.get_rows_path(output_path), temporary_path, self.subject)


REPORTS, REACTION_REPORTS = (
    {"html": Report(write_html_report, subject), "xlsx": Report(write_workbook, subject)}
    for subject in (STRUCTURES, REACTIONS)
)
