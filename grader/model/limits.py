"""The limits on student code. docs/grading.md explains them."""

# CPU time for one call: a base, plus an allowance for each step that the reference takes.
CPU_SECONDS = 3.0
CPU_SECONDS_PER_STEP = 300e-6
# While a call counts no steps it gets a much smaller allowance, so a hang is found soon.
SILENT_CPU_SECONDS_PER_STEP = 20e-6
STEPS_PER_HEARTBEAT = 1024
SLEEP_SECONDS = 3.0
# For all the top-level statements that an exercise relies on, and for a whole file, demos and all.
LOADING_SECONDS = 5.0
WHOLE_FILE_SECONDS = 1.5
# For all the runs of a submission, shared out among the exercises. Sleep counts half, so that on
# half a CPU, which is what Gradescope gives for ten minutes, this is eight minutes at most.
SUBMISSION_SECONDS = 240
# A second of CPU time is this many in WebAssembly, whose interpreter is slower.
WASM_SLOWNESS = 3

# The search for a repair counts lines of Python, so that its result is the same on every machine.
REPAIR_LINES = 2_000_000  # for one edit and for a second; a half for a third, a third for a fourth
REPAIR_SOURCE_LINES = 300  # of the code that it edits
REPAIR_CODE_LETTERS = 20_000  # of a function or class that it edits
REPAIR_TABLE_LETTERS = 2000  # of any other statement that it edits
LOADING_LINES = 50_000  # for each edited version
REPAIR_RECURSION_DEPTH = 2000  # a browser has no stack left to free a much longer traceback
REPAIR_SECONDS = 15  # a backstop, for what no count of lines can see

# Python's 700 has the collector walk all that is imported, or all a search's paths, over and over.
OBJECTS_BETWEEN_COLLECTIONS = 50_000
MEMORY_BYTES = 512 << 20
RECURSION_DEPTH = 5000
THREAD_STACK_BYTES = 16 << 20
OPEN_FILES = 64
PRINTED_BYTES = 2000
# An answer may have this many items, and one more for each step of the call's budget.
ANSWER_ITEMS = 3000
MOST_ANSWER_ITEMS = 40_000
ANSWER_DEPTH = 6
ANSWER_BITS = 4096  # of a whole number
# The solution is stopped after this long on one input, by the clock.
SOLUTION_SECONDS = 10
# A replay has the variables of its first steps, and of those around its first wrong step.
REPLAY_STEPS = 200_000  # after which a replay is stopped
REPLAY_FIRST_STEPS = 300
REPLAY_STEPS_AROUND = 20
REPLAY_VARIABLES = 12
REPLAY_VALUE_LETTERS = 300
REPLAY_DISTANCE_STEPS = 10_001  # for which a search's own distances are read
REPORT_BYTES = 16 << 20
REPORT_LINES = 50_000

# How much of one student's files is read. docs/lms.md states each of these.
MEGABYTE = 2**20
WORK_BYTES = 64 * MEGABYTE  # scripts and notebooks together, unpacked
ATTACHMENT_BYTES = 32 * MEGABYTE  # all other files together, such as PDFs
ATTACHMENTS = 100
ANSWERS_BYTES = MEGABYTE  # a larger file is not taken for written answers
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
