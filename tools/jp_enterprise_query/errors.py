"""The failures that users see. A message gives the cause, then what to do."""


class CompanyError(Exception):
    """The work could not be done."""

    exit_code = 1


class BadRequest(CompanyError):
    """A request or an input file cannot be read."""

    exit_code = 2


class NoIndex(CompanyError):
    """The index is missing, damaged or of another format."""

    exit_code = 3


class Refused(CompanyError):
    """scope.yaml or guards.yaml forbids the request."""

    exit_code = 4
