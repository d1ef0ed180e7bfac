"""The results for input that cannot be read."""

from dataclasses import replace

from inkmol.chem import Status, Structure
from inkmol.core.issues import IssueCode
from inkmol.extract.content import PageContent


def make_error_content(message: str, name: str, page: int, model: str) -> PageContent:
    """Return the content of a page that holds only `make_error_result` of the arguments."""
    return PageContent(page, (make_error_result(message, name, page, model),))


def make_error_result(message: str, name: str, page: int, model: str) -> Structure:
    """Return the `error` result of `model`, with `message`, for page number `page` of the file `name`."""
    structure = Structure.from_issue(Status.ERROR, IssueCode.READ_FAILED, message)
    return replace(structure, file=name, page=page, model=model)
