"""What is read of one student's files. docs/lms.md states each of these."""

MEGABYTE = 2**20

WORK_BYTES = 64 * MEGABYTE  # scripts and notebooks together, unpacked
TEXT_BYTES = 64 * 1024  # a larger .txt file is not searched for code
ENTRIES = 5_000  # files and folders
FOLDER_DEPTH = 32
# Words, signs and lines. A syntax tree grows with these, not with bytes.
CODE_TOKENS = 300_000

# A student's archive is held in memory, and may carry a whole virtual environment.
ARCHIVE_BYTES = 256 * MEGABYTE
ARCHIVE_ENTRIES = 100_000
ARCHIVE_DEPTH = 3

CLASS_TAR_BYTES = 8192 * MEGABYTE  # unpacked, in a temporary file
