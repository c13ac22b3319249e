"""What a user's file may hold. All are far above real corpora. Sizes are in bytes or characters."""

MAX_BYTES = 2 << 30  # of a file, or of all that an archive holds
MAX_LINE = 10_000_000  # characters of a line or a cell; a long novel has three million
MAX_NESTING = 100  # JSON; libxml2 stops XML at 256
MAX_MEMBERS = 100_000
MAX_CELLS = 200_000_000
# Text shrinks about 4 times, and markup or repeated rows 50. Small files may shrink at will.
MAX_RATIO, ALWAYS_ALLOWED_BYTES = 200, 64 << 20


def expansion_limit(packed_bytes: int) -> int:
    return min(max(MAX_RATIO * packed_bytes, ALWAYS_ALLOWED_BYTES), MAX_BYTES)
