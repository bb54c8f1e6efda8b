"""How much input is read before it is refused. Each limit lies far above real data."""

MB = 1_000_000
HEAD_BYTES = MB  # of a file, which tell its kind and its encoding

# The longest real description has 45,000 characters. Past these three, only the row is lost.
CELL_CHARACTERS = 1_000_000
LINE_CHARACTERS = 8_000_000
LINES_IN_A_ROW = 5_000

COLUMNS = 2_000  # the widest official file has a few hundred

# Past this much without a line end, the next row is no longer looked for.
ENDLESS_LINE_CHARACTERS = 256_000_000

# Past this many lines, a file whose lines average so few characters is no table.
BLANK_LINES, BLANK_LINE_CHARACTERS = 2_000_000, 4

# gBizINFO unpacks to 1.7 GB, and real files pack about 6 to 1.
UNPACKED_BYTES = 50_000 * MB
UNPACKED_RATIO = 300
ANY_RATIO_BYTES = 32 * MB  # a small file may be as repetitive as it likes
NESTED_ARCHIVES = 2

# A sheet is held in memory whole, as the rectangle from A1 to its last value.
WORKBOOK_BYTES = 500 * MB  # unpacked
EDITED_WORKBOOK_BYTES = 100 * MB  # likewise, of one that is given back; it takes ten times that
MERGED_CELLS = 1_000_000  # of such a workbook
SHEET_CELLS = 20_000_000
SHEET_CHARACTERS = 200_000_000
