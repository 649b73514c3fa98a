"""SSH keys and password hashes that really work. Each is made for one case, and opens nothing but its box."""

import base64
import hashlib
import itertools
import struct
import textwrap
from functools import lru_cache

from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey

KEY_TYPE = b"ssh-ed25519"
ROUNDS = 1000  # The least that crypt(3) takes, since every reset pays for it.
_ALPHABET = "./0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz"


@lru_cache(maxsize=64)
def _halves(key: str) -> tuple[bytes, bytes]:
    """A key is any text, from which its two halves follow."""
    private = hashlib.sha256(key.encode()).digest()
    return private, Ed25519PrivateKey.from_private_bytes(private).public_key().public_bytes_raw()


def _strings(*parts: bytes) -> bytes:
    return b"".join(struct.pack(">I", len(part)) + part for part in parts)


def public_half(key: str) -> str:
    return f"{KEY_TYPE.decode()} {base64.b64encode(_strings(KEY_TYPE, _halves(key)[1])).decode()}"


def fingerprint(key: str) -> str:
    digest = hashlib.sha256(_strings(KEY_TYPE, _halves(key)[1])).digest()
    return f"SHA256:{base64.b64encode(digest).decode().rstrip('=')}"


def private_half(key: str) -> str:
    """As OpenSSH stores it. The library's writer adds random bytes, and a seed must always give the same case."""
    private, public = _halves(key)
    secret = public[:4] * 2 + _strings(KEY_TYPE, public, private + public, b"")
    secret += bytes(range(1, 1 + -len(secret) % 8))
    content = b"openssh-key-v1\0" + _strings(b"none", b"none", b"") + struct.pack(">I", 1)
    content += _strings(_strings(KEY_TYPE, public), secret)
    body = textwrap.fill(base64.b64encode(content).decode(), 70)
    return f"-----BEGIN OPENSSH PRIVATE KEY-----\n{body}\n-----END OPENSSH PRIVATE KEY-----\n"


def crypt(password: str) -> str:
    """SHA-512 crypt, as /etc/shadow holds it. Python's own module for it is gone in 3.13."""
    word, salt = password.encode(), hashlib.sha256(password.encode()).hexdigest()[:16].encode()

    def sha(data: bytes) -> bytes:
        return hashlib.sha512(data).digest()

    def stretched(data: bytes, size: int) -> bytes:
        return (data * (size // len(data) + 1))[:size]

    other = sha(word + salt + word)
    bits = b"".join(other if bit == "1" else word for bit in reversed(f"{len(word):b}"))
    digest = sha(word + salt + stretched(other, len(word)) + bits)
    long_word, long_salt = stretched(sha(word * len(word)), len(word)), sha(salt * (16 + digest[0]))[:16]
    middles = itertools.cycle(
        [(long_salt if turn % 3 else b"") + (long_word if turn % 7 else b"") for turn in range(21)]
    )
    for _ in range(ROUNDS // 2):
        digest = hashlib.sha512(digest + next(middles) + long_word).digest()
        digest = hashlib.sha512(long_word + next(middles) + digest).digest()
    groups = [bytes(digest[start + 21 * ((start + place) % 3)] for place in range(3)) for start in range(21)]
    text = "".join(_ALPHABET[int.from_bytes(group) >> shift & 63] for group in groups for shift in (0, 6, 12, 18))
    return f"$6$rounds={ROUNDS}${salt.decode()}${text}{_ALPHABET[digest[63] & 63]}{_ALPHABET[digest[63] >> 6]}"
