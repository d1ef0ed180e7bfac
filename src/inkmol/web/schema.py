"""The JSON messages between the page and the server. Coordinates are pixels of the item's image.

The page stores the fields of `ReviewPage`, `ReviewItem` and `RenderedRevision` in IndexedDB (page/store.js),
so renaming one needs a new storage format. In those names `picture` is an image, `sketch` the
`OverlayShapes`, `unit` the bond length, `letters` a label's characters and `is_doubtful` low confidence.
"""

from typing import Annotated, Any, Literal

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, NonNegativeInt

from inkmol.chem.labels.parser import MAX_LABEL_LENGTH
from inkmol.core.drawing import MAX_COORDINATE_PX, BondKind, Script
from inkmol.write import Record
from inkmol.write.reports import MAX_REPORT_ROWS

MAX_DETAIL_LENGTH = 30_000  # a spreadsheet's cell holds little more

ReviewState = Literal["read", "edited", "confirmed"]
DataUrl = Annotated[str, Field(description="A data: URL.")]
Coordinate = Annotated[float, Field(ge=0, le=MAX_COORDINATE_PX)]
LabelText = Annotated[str, Field(max_length=MAX_LABEL_LENGTH)]
DetailText = Annotated[str, Field(max_length=MAX_DETAIL_LENGTH)]
BoxSides = tuple[float, float, float, float]


def _check_confidence(record: Record) -> Record:
    if not 0 <= record["confidence"] <= 1:
        raise ValueError(f"confidence must be from 0 to 1, not {record['confidence']}")
    return record


class Message(BaseModel):
    model_config = ConfigDict(allow_inf_nan=False)


class ErrorResponse(Message):
    detail: str


class ServerInfo(Message):
    version: str
    model: str


class OverlayCharacter(Message):
    x: float
    y: float
    symbol: str
    script: Script


class OverlayAtom(Message):
    """A label, or a keypoint that is not a character.

    `point` is the index of its anchor in the drawing, and `text` the label's text or the keypoint's type.
    `is_ignored` means that it is not part of the molecule, like a caption.
    """

    point: int
    x: float
    y: float
    text: str
    letters: list[OverlayCharacter]
    is_ignored: bool
    is_doubtful: bool


class OverlayBond(Message):
    """A bond, with its strokes as SVG path data in `path`."""

    ends: tuple[tuple[float, float], tuple[float, float]]
    kind: BondKind
    path: str
    is_doubtful: bool


class OverlayShapes(Message):
    """The selectable shapes of a drawing. `unit` is the bond length and `letter_size` the font size.

    `regions` are the parts that the message names, as x, y, width and height.
    """

    unit: float
    letter_size: float
    atoms: list[OverlayAtom]
    bonds: list[OverlayBond]
    regions: list[BoxSides] = []


class SubstituentValue(Message):
    """The fields of a `Substituent`."""

    variable: LabelText
    text: DetailText = ""
    cxsmiles: str = ""
    confidence: float = Field(1.0, ge=0, le=1)
    ambiguity: str = ""
    port_angles: tuple[float, ...] = ()


class Enumeration(Message):
    """What an enumerated compound needs in order to be joined again, with the issues that a join lacks."""

    substituents: list[SubstituentValue]
    unused_variables: list[str] = []
    undefined_variables: list[str] = []  # the page offers an empty field for each
    has_ambiguous_scaffold: bool = False


class Revision(Message):
    """One version of a structure: the prediction, or the result of an edit or a confirmation."""

    record: Annotated[Record, AfterValidator(_check_confidence)]
    drawing: dict[str, Any] | None
    state: ReviewState = "read"
    enumeration: Enumeration | None = None


class RenderedRevision(Revision):
    """A revision with what the page displays. `depiction` is the molecule with its abbreviations expanded."""

    molfile: str
    depiction: DataUrl | None
    sketch: OverlayShapes | None


class ReviewItem(Message):
    """The upright crop of one structure, with its revision."""

    picture: DataUrl
    width: int
    height: int
    revision: RenderedRevision


class ReviewPage(Message):
    """One of `count` requested pages. `scale` converts the units of its records' boxes to pixels.

    `message` says why it has no image or no items, and `errors` which of its parts were not read.
    `is_retryable` means that another attempt may succeed. `compounds` are enumerated from the scaffolds that
    their records name. `content` is from `serialise_content`.
    """

    number: int
    count: int = 1
    picture: DataUrl | None = None
    width: int = 0
    height: int = 0
    scale: tuple[float, float] = (1.0, 1.0)
    items: list[ReviewItem] = []
    compounds: list[RenderedRevision] = []
    message: str = ""
    errors: list[str] = []
    is_retryable: bool = False
    content: str = ""
    has_arrows: bool = False


class ReviewReaction(Message):
    """A reaction's record. `locations` has the page number and the index of each drawn participant."""

    record: dict[str, Any]
    box: BoxSides | None
    depiction: DataUrl | None
    locations: list[tuple[int, int]]


class ArchiveMember(Message):
    """A file of an archive, with its content in `base64`, or else with an `error`."""

    name: str
    base64: str
    error: str


class Position(Message):
    x: Coordinate
    y: Coordinate


class SetLabel(Message):
    """Replace an atom's label. An empty `text` makes it an unlabelled carbon."""

    action: Literal["label"]
    point_index: NonNegativeInt
    text: LabelText


class AddAtom(Message):
    action: Literal["add-atom"]
    position: Position
    text: LabelText = ""


class DragAtom(Message):
    """Move or bond an atom to `target`, a position or a point index. A move onto an atom merges the two."""

    action: Literal["move", "add-bond"]
    point_index: NonNegativeInt
    target: Position | NonNegativeInt


class RemoveAtom(Message):
    action: Literal["remove-atom"]
    point_index: NonNegativeInt


class SetBond(Message):
    """Change a bond's kind. Setting a directed bond to its current `kind` reverses it."""

    action: Literal["bond"]
    bond_index: NonNegativeInt
    kind: BondKind


class RemoveBond(Message):
    action: Literal["remove-bond"]
    bond_index: NonNegativeInt


class SetDetails(Message):
    """Replace the text that belongs to a structure."""

    action: Literal["details"]
    label: DetailText
    caption: DetailText
    properties: dict[DetailText, DetailText]


class Confirm(Message):
    action: Literal["confirm"]


Edit = SetLabel | AddAtom | DragAtom | RemoveAtom | SetBond | RemoveBond


class ItemRequest(Message):
    """A review item as the page sends it back, with its image only where the route needs it."""

    picture: DataUrl | None = None
    revision: Revision


class EditRequest(ItemRequest):
    edit: Edit | SetDetails | Confirm = Field(discriminator="action")


class BoxRequest(Message):
    """A box on the page image `picture`, as its left, top, right and bottom. `scale` is the page's."""

    picture: DataUrl
    scale: tuple[Annotated[float, Field(gt=1e-3)], Annotated[float, Field(gt=1e-3)]]
    corners: tuple[Coordinate, Coordinate, Coordinate, Coordinate]
    file: str
    page: int
    index: int


class JoinRequest(Message):
    scaffold: Revision
    compounds: list[Revision] = Field(max_length=MAX_REPORT_ROWS)


class StoredPage(Message):
    """A `ReviewPage`'s `content`, with the current revision of each structure that was not discarded."""

    content: str
    revisions: list[Revision]
    picture: DataUrl | None = None


class StoredDocument(Message):
    pages: list[StoredPage] = Field(min_length=1)


class ReactionExportRequest(Message):
    documents: list[StoredDocument] = Field(min_length=1)


class ExportRequest(Message):
    items: list[ItemRequest] = Field(min_length=1, max_length=MAX_REPORT_ROWS)
