"""Finding one company by what a person calls it."""
