"""Builds small PDFs and archives in memory."""

import hashlib
import io
import tarfile
import zipfile

PASSWORD_PADDING = bytes.fromhex("28bf4e5e4e758a4164004e56fffa01082e2e00b6d0683e802f0ca9fe6453697a")


def make_pdf(*contents, page="/MediaBox [0 0 300 200]", password=None):
    """Return a PDF with a page for each of `contents`, and Helvetica as /F. `password` enables RC4."""
    key, encryption = b"", ""
    if password is not None:
        owner = bytes(32)
        padded_password = (password.encode() + PASSWORD_PADDING)[:32]
        key = hashlib.md5(padded_password + owner + b"\xfc\xff\xff\xff" + b"id").digest()[:5]
        entries = f"/O <{owner.hex()}> /U <{_encrypt_rc4(key, PASSWORD_PADDING).hex()}>"
        encryption = f"/ID [(id) (id)] /Encrypt << /Filter /Standard /V 1 /R 2 /P -4 {entries} >>"
    page_references = " ".join(f"{3 + 2 * index} 0 R" for index in range(len(contents)))
    font = "/Resources << /Font << /F << /Type /Font /Subtype /Type1 /BaseFont /Helvetica >> >> >>"
    objects = [
        b"<< /Type /Catalog /Pages 2 0 R >>",
        f"<< /Type /Pages /Kids [{page_references}] /Count {len(contents)} >>".encode(),
    ]
    for content in contents:
        number, stream = len(objects) + 2, content.encode()
        if key:
            stream = _encrypt_rc4(hashlib.md5(key + number.to_bytes(5, "little")).digest()[:10], stream)
        objects.append(f"<< /Type /Page /Parent 2 0 R {page} {font} /Contents {number} 0 R >>".encode())
        objects.append(b"<< /Length %d >>\nstream\n%s\nendstream" % (len(stream), stream))
    data, xref_table = b"%PDF-1.4\n", "0000000000 65535 f \n"
    for number, body in enumerate(objects, 1):
        xref_table += f"{len(data):010} 00000 n \n"
        data += b"%d 0 obj\n%s\nendobj\n" % (number, body)
    size = len(objects) + 1
    trailer = f"trailer\n<< /Size {size} /Root 1 0 R {encryption} >>\nstartxref\n{len(data)}\n%%EOF\n"
    return data + f"xref\n0 {size}\n{xref_table}{trailer}".encode()


def _encrypt_rc4(key, data):
    state, j = list(range(256)), 0
    for i in range(256):
        j = (j + state[i] + key[i % len(key)]) % 256
        state[i], state[j] = state[j], state[i]
    result, j = bytearray(), 0
    for count, byte in enumerate(data, 1):
        i = count % 256
        j = (j + state[i]) % 256
        state[i], state[j] = state[j], state[i]
        result.append(byte ^ state[(state[i] + state[j]) % 256])
    return bytes(result)


def make_archive(members, archive_type="zip"):
    """Return an archive of `members`. `archive_type` is zip, or a tar compression: "", gz, bz2 or xz."""
    file = io.BytesIO()
    if archive_type == "zip":
        with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
            for name, data in members.items():
                archive.writestr(name, data)
    else:
        with tarfile.open(fileobj=file, mode=f"w:{archive_type}") as archive:
            for name, data in members.items():
                info = tarfile.TarInfo(name)
                info.size = len(data)
                archive.addfile(info, io.BytesIO(data))
    return file.getvalue()
