"""The server's limits on requests. The library itself limits pixels and points."""

from dataclasses import dataclass


@dataclass(frozen=True)
class ServerLimits:
    """Limits on size, on time in seconds, and on the number of concurrent requests of each type.

    `max_export_bytes` is the larger size because an export carries the image of every structure.
    `transfer_timeout_s` applies to receiving a whole request, and to sending each chunk of a response.
    `task_timeout_s` applies to one page, one correction or one item of an export.
    `request_timeout_s` is the time after which a request starts no further task.
    """

    max_upload_bytes: int = 50_000_000
    max_export_bytes: int = 200_000_000
    max_page_count: int = 200
    transfer_timeout_s: float = 60.0
    task_timeout_s: float = 60.0
    request_timeout_s: float = 600.0
    max_concurrent_reads: int = 24
    max_concurrent_corrections: int = 8
    max_concurrent_exports: int = 2
