"""What people leave around JSON records: a title above them, comments and code fences."""

import re

_REMARK = re.compile(r"\n[ \t]*(?:#|//|```|~~~).*")  # many times faster than with ^
# A first record that lost its brace still has a quoted key, and so is no title.
_TITLES = re.compile(r'(?:(?!.*"[ \t]*:)[^\n{\[]*\n){0,10}')


def without_remarks(text: str, *, is_top: bool = True) -> str:
    r"""Those lines are left empty, so that the others keep their numbers.

    >>> without_remarks('Our questions\n```json\n{"a": 1}\n// the end')
    '\n\n{"a": 1}\n'
    """
    text = _REMARK.sub("\n", "\n" + text)[1:]
    titles = _TITLES.match(text) if is_top else None
    if titles and text[titles.end() :].lstrip().startswith(("{", "[")):
        return "\n" * titles[0].count("\n") + text[titles.end() :]
    return text
