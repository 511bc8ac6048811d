"""What one student may hand in. Skipped litter counts only towards the two archive limits."""

MEGABYTE = 2**20

WORK_BYTES = 64 * MEGABYTE  # scripts and notebooks together, unpacked
TEXT_BYTES = 64 * 1024  # a larger .txt file is not searched for code
ENTRIES = 5_000  # files and folders
FOLDER_DEPTH = 32
ZIP_DEPTH = 3

# A student's zip is held in memory, and may carry a whole virtual environment.
ARCHIVE_BYTES = 256 * MEGABYTE
ARCHIVE_ENTRIES = 100_000
