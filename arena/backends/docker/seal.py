"""Root in a container can write to the supervisor's pipes via /proc, so answers are signed with a key it lacks."""

import hashlib
import mmap

KEY_BYTES = 32
SEAL_BYTES = 32


class Seal:
    def __init__(self, key: bytes | mmap.mmap) -> None:
        self._key = key
        self._requests = hashlib.sha256()

    def record_request(self, request: bytes) -> None:
        """A signature covers all requests so far, so that an answer cannot be replayed for another request."""
        self._requests.update(request)

    def sign(self, answer: bytes) -> bytes:
        content = self._requests.digest() + answer
        return hashlib.blake2b(content, key=self._key, digest_size=SEAL_BYTES // 2).hexdigest().encode()
