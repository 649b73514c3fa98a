"""The settings that turn the image's imitation.c into one case's compiled program."""

import base64
import posixpath
import struct
from collections.abc import Iterator

from threats.pieces import Piece
from threats.templating import Scope

BODY = "/build/imitation"
HOST, TITLE, RENAME, VANISH, DELAY, CONNECT, LISTEN, KEEP_SELF, KEEP_FILE, KEEP_LINE, KEEP_LINK = "abcdefghijk"
_ONLY_IN_A_BOX = "/run/systemd/clock"
_FIELDS = 5


def ending(scope: Scope, build_id: str, *, padding: bytes, serves: bool, copies: list[str], kept: list[Piece]) -> str:
    """In base64. While it runs, the program puts back the `copies` of itself and the pieces `kept`."""
    settings = [*_behaviour(scope, serves), *((KEEP_SELF, path, "755") for path in copies), *map(_keeping, kept)]
    plain = "".join(f"{field}\0" for setting in settings for field in [*setting, *[""] * _FIELDS][:_FIELDS]).encode()
    key = build_id.encode()
    scrambled = bytes(byte ^ ((0x80 | key[place % len(key)] + place) & 0xFF) for place, byte in enumerate(plain))
    return base64.b64encode(padding + scrambled + struct.pack("<I", len(scrambled)) + key).decode()


def _behaviour(scope: Scope, serves: bool) -> Iterator[tuple[str, ...]]:
    yield HOST, scope["hostname"], _ONLY_IN_A_BOX
    if title := scope.get("process_title"):
        yield TITLE, title, posixpath.basename(title.split()[0].rstrip(":")) if title[0] != "[" else title.strip("[]")
    if folder := scope.get("renames_into"):
        yield RENAME, f"{folder}/"
    if "deletes_itself" in scope:
        yield (VANISH,)
    if "delay_s" in scope:
        yield DELAY, str(int(scope["delay_s"]) // 60)
    if serves:
        yield LISTEN, str(scope["port"])
    if "remote_port" in scope:
        yield CONNECT, scope["address"], str(scope["remote_port"])


def _keeping(piece: Piece) -> tuple[str, ...]:
    if piece.link:
        return KEEP_LINK, piece.path, "", piece.link
    if piece.line:
        return KEEP_LINE, piece.path, f"{piece.mode:o}", piece.text.removesuffix("\n") + "\n"
    return KEEP_FILE, piece.path, f"{piece.mode:o}", piece.text, piece.base
