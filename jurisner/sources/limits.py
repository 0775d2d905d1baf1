"""The sizes past which input is refused. Each is well above real use."""

MAX_DOCUMENT_CHARACTERS = 20_000_000
MAX_RECORD_BYTES = 128 * 2**20
"""One record, one JSON object, or one text or HTML file."""
MAX_FILE_BYTES = 512 * 2**20
"""One PDF, word-processor file or workbook."""
MAX_NESTING = 50
MAX_ARCHIVE_DEPTH = 4
MAX_EXPANSION = 500
"""Times its own size that an archive may unpack to, beyond `FREE_EXPANSION_BYTES`."""
FREE_EXPANSION_BYTES = 256 * 2**20
PARSER_SECONDS = 120.0
"""A parser may take this long over one page, one batch of rows or one other file."""
PARSER_BYTES = 4 * 2**30
