"""The schema, the company record and the Markdown files that hold it."""
