"""From what is asked of the companies to the one set of rows that passes."""
