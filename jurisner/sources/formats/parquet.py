"""Parquet: one record in each row."""

from collections.abc import Iterator
from typing import IO

from jurisner.errors import InputError
from jurisner.sources.field_names import FieldChoices, roles_of
from jurisner.sources.fields import no_text_among
from jurisner.sources.outcomes import Found

_BATCH_ROWS = 64
_BUFFER_BYTES = 2**20


def read_parquet(stream: IO[bytes], name: str, choices: FieldChoices) -> Iterator[Found]:
    """Page by page, however large the row groups are."""
    import pyarrow as pa  # slow to import, and `tag` seldom needs it
    import pyarrow.parquet as pq

    try:
        file = pq.ParquetFile(stream, buffer_size=_BUFFER_BYTES, pre_buffer=False)
        schema = file.schema_arrow
        if not roles_of(tuple(schema.names), choices).text and not any(
            map(pa.types.is_nested, schema.types)
        ):
            raise no_text_among(schema.names, choices)
        batches = file.iter_batches(_BATCH_ROWS, use_threads=False)
        records = (record for batch in batches for record in batch.to_pylist())
        for number, record in enumerate(records, 1):
            yield Found(f"{name}:{number}", record)
    except (pa.ArrowException, ValueError, OverflowError) as error:
        raise InputError(f"not readable as Parquet: {error}") from error
