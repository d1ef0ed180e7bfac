"""The submission format of Kaggle's bms-molecular-translation competition: one InChI for each image."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from os.path import basename, splitext

from inkmol.chem import Status, Structure
from inkmol.core.issues import Issue, IssueCode
from inkmol.core.name_store import open_name_counter
from inkmol.write.formats import escape_formula, join_cells
from inkmol.write.writer import Writer

FALLBACK_INCHI = "InChI=1S/H2O/h1H2"  # the competition rejects a submission with a missing or blank row


class KaggleWriter(Writer):
    """Writes exactly one row for each file, identified by the stem of the file name."""

    has_status = False
    has_one_row_per_file = True

    def format_header(self, columns: Sequence[str]) -> str:
        return "image_id,InChI\n"

    def serialise_result(self, result: Structure) -> str:
        return join_cells((escape_formula(_get_image_id(result.file)), result.inchi or FALLBACK_INCHI), ",")

    def select_results(self, results: Sequence[Structure]) -> list[Structure]:
        """Select the first structure with an InChI; its status and issues report what the row omits."""
        selected = next((structure for structure in results if structure.inchi), results[0])
        if failed := next((structure for structure in results if structure.status is Status.ERROR), None):
            selected = replace(selected, page=failed.page).replace_issues(Status.ERROR, *failed.issues)
        if not selected.inchi:
            issue = Issue(IssueCode.MISSING_INCHI)
        elif len(results) > 1:
            issue = Issue(IssueCode.STRUCTURES_OMITTED, (len(results),))
        else:
            return [selected]
        status = Status.UNCERTAIN if selected.status is Status.OK else selected.status
        return [selected.replace_issues(status, *selected.issues, issue)]

    def validate_inputs(self, input_count: int, file_names: Iterable[str], pages: Iterable[object]) -> None:
        with open_name_counter() as increment_count:
            for file_name in file_names:
                if increment_count(image_id := _get_image_id(file_name)) > 1:
                    raise ValueError(f"{file_name} repeats the image_id {image_id!r}, which must be unique")


def _get_image_id(file_name: str) -> str:
    return splitext(basename(file_name))[0]  # noqa: PTH119, PTH122 (Path is slow for millions of files)
