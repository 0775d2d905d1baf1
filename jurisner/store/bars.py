"""What may not be stored again. Only hashes are kept, so a bar tells nothing of its ruling."""

from jurisner.documents import text_hash

FORGOTTEN = "forgotten"
"""The cause of a bar from `forget`. A seal's cause is the file that brought it."""


def bar_on_id(record_id: str) -> str:
    return text_hash(f"id {record_id}")


def bar_on_record(record_id: str, digest: str) -> str:
    return text_hash(f"record {record_id} {digest}")
