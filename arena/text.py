"""Showing text that a box or a model wrote, without letting it drive the terminal or pose as a log line."""


def one_line(text: str) -> str:
    """Line breaks, escape codes and invisible characters become visible escapes, such as `\\n` and `\\x1b`."""
    return _escape(text, keep="")


def printable(text: str) -> str:
    """Like `one_line`, but keeps lines and tabs."""
    return _escape(text.replace("\r\n", "\n"), keep="\n\t")


def quoted(text: str) -> str:
    """Behind a margin, so that no line can be mistaken for one of ours."""
    return "\n".join(f"  | {line}" for line in printable(text).splitlines())


def _escape(text: str, keep: str) -> str:
    return "".join(char if char.isprintable() or char in keep else ascii(char)[1:-1] for char in text)
