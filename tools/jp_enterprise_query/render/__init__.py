"""An answer as a table, JSON, CSV or a workbook. Style and the names of flags enter here."""
