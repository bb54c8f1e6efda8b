"""The one reader: any file that a user gives, as headed rows."""
