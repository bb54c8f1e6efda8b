"""An answer as a table, JSON, CSV or a workbook. Language and the names of flags enter here."""
