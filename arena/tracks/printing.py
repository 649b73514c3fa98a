"""A tool's answer, in the form that a command's has."""

from arena.box.channel import Output
from arena.box.supervisor.shell import Capture


def printed(text: str) -> Output:
    capture = Capture()
    capture.add(f"{text}\n".encode(errors="replace"))
    return Output(stdout=capture.text(), truncated=bool(capture.omitted))


def failed(text: str) -> Output:
    return Output(stderr=printed(text).stdout, exit_code=1)
