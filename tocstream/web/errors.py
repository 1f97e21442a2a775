"""The HTTP status of each of our errors. Cheap to import, since child processes raise them."""

from tocstream.schemas.errors import InputError, UnavailableError, UsageError


class NotFoundError(UsageError):
    """A request names a book, page or entry that is not there."""


STATUSES = {UsageError: 400, NotFoundError: 404, InputError: 422, UnavailableError: 503}
