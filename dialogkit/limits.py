"""The largest inputs that are accepted. docs/formats.md lists them for users."""

UTTERANCE_CHARS = 10_000
VALUE_CHARS = 1_000
TURNS = 5_000
SLOTS = 500
POOL_REPLIES = 1_000_000
ARCHIVE_BYTES = 4 * 2**30
REQUEST_BYTES = 2**20  # beyond the size of a session
REQUEST_REPLIES = 2_000
