"""The commands: the only code that prints or exits."""

import gc

# A command is short and makes few cycles. Collecting during its imports costs a tenth of a search.
gc.set_threshold(100_000)
