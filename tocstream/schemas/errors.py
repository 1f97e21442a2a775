"""The failures that tocstream reports. Each carries the exit code of the command line."""


class TocstreamError(Exception):
    """The root of all our errors. The message is one line that names the cause."""

    exit_code = 1


class UsageError(TocstreamError):
    """The options contradict each other, or name something that does not exist."""

    exit_code = 2


class InputError(TocstreamError):
    """A file, page or event cannot be read, or is past a limit."""

    exit_code = 3


class SetupError(TocstreamError):
    """Something must be installed first, such as language data. The message says how."""

    exit_code = 4


class OutputError(TocstreamError):
    """A result cannot be written."""

    exit_code = 5


class UnavailableError(TocstreamError):
    """The broker or the store does not answer. Trying again later may succeed."""

    exit_code = 6
