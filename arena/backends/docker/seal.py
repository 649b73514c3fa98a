"""Root in a container can reach the supervisor's pipes through /proc, so answers are sealed with a key that it lacks."""

import hashlib
import mmap

from arena.box.channel import INTERRUPT

KEY_BYTES = 32
SEAL_BYTES = 32


class Seal:
    def __init__(self, key: bytes | mmap.mmap) -> None:
        self._key = key
        self._questions = hashlib.sha256()

    def hear(self, question: bytes) -> None:
        """A seal covers all the questions so far, so that no answer can be passed off as another's."""
        self._questions.update(question.replace(INTERRUPT, b""))  # It may cross with an answer.

    def on(self, answer: bytes) -> bytes:
        content = self._questions.digest() + answer
        return hashlib.blake2b(content, key=self._key, digest_size=SEAL_BYTES // 2).hexdigest().encode()
