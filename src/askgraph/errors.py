class AskGraphError(Exception):
    """A problem the user can fix. The message is one line: what was found, and what to do."""


class UnavailableError(AskGraphError):
    """The request was sound, and may succeed later."""
