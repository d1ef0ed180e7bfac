import gzip
import random

import fakes
import pytest
import variants
from documents import make_archive

from inkmol import Reader
from inkmol.batch.listing import walk_directory

READER = Reader(fakes.FakeRecogniser(), single=True)
PNG = variants.encode_image(fakes.make_image(fakes.ETHANOL))


def read_rows(data):
    return [(structure.file, structure.smiles or structure.message) for structure in READER.read(data)]


@pytest.mark.parametrize("archive_type", ["zip", "", "gz", "bz2", "xz"])
def test_members_are_named_and_read_in_order(archive_type, scratch):
    members = {"b/z.PNG": PNG, "notes.txt": b"x", "__MACOSX/._z.png": b"x", "empty.png": b"", "./a.png": PNG}
    (scratch / "packed").write_bytes(
        make_archive(members | {"inner.zip": make_archive({"a.png": PNG})}, archive_type)
    )
    assert read_rows("packed") == [
        ("packed/b/z.PNG", "CCO"),
        ("packed/empty.png", "the file is empty"),
        ("packed/a.png", "CCO"),
        ("packed/inner.zip", "an archive within an archive is not opened"),
    ]
    assert len(list(scratch.iterdir())) == 1


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (make_archive({}), "contains no images"),
        (make_archive({"a.txt": b"x"}, "gz"), "contains no images"),
        (make_archive({"a.png": PNG})[:-30], "broken or truncated"),
        (gzip.compress(PNG), "not a tar archive"),
        (make_archive({"n" * 2_000_000 + ".png": PNG}, "gz"), "broken"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_unreadable_archive_gives_one_error(data, cause):
    ((_, message),) = read_rows(data)
    assert cause in message


@pytest.mark.parametrize(("archive_type", "kept_bytes"), [("", 1024), ("", 1100), ("gz", 30_000)])
def test_truncated_tar_reports_lost_members(archive_type, kept_bytes):
    data = make_archive(
        {"a.png": PNG, "filler": random.Random(0).randbytes(60_000), "b.png": PNG}, archive_type
    )
    first, last = read_rows(data[:kept_bytes])
    assert first == ("a.png", "CCO")
    assert last[1].startswith("the rest of the archive cannot be read")


@pytest.mark.parametrize("archive_type", ["zip", "gz"])
def test_archive_size_limits_are_enforced(archive_type, monkeypatch):
    data = make_archive({"a.png": PNG, "bomb.png": bytes(3_000_000), "b.png": PNG}, archive_type)
    monkeypatch.setattr("inkmol.load.limits.MAX_BYTES", 10**6)
    assert [message for _, message in read_rows(data)] == [
        "CCO",
        "the file is too large: the limit is 1 MB",
        "CCO",
    ]
    monkeypatch.setattr("inkmol.load.limits.BASE_UNPACKED_BYTES", 0)
    *earlier_rows, (_, message) = read_rows(data)
    assert "200 times its size" in message
    assert len(earlier_rows) == (
        archive_type != "zip"
    )  # a ZIP lists its sizes, so it is rejected before any member is read


def test_zip_name_in_unflagged_utf8_is_decoded():
    data = make_archive({"cafXX.png": PNG}).replace(b"cafXX", "café".encode())
    assert read_rows(data) == [("café.png", "CCO")]


def test_gzip_checksum_mismatch_gives_error():
    data = bytearray(make_archive({"a.png": PNG}, "gz"))
    data[-8] ^= 1
    assert "CRC check failed" in read_rows(data)[-1][1]


def test_macos_metadata_in_directory_is_skipped(tmp_path):
    (tmp_path / "._a.png").write_bytes(b"metadata")
    assert list(walk_directory(str(tmp_path))) == [None]
