"""Many episodes at once, spread over this machine's cores or over a Ray cluster."""

from arena.pool.local import local_pool
from arena.pool.pool import Pool

__all__ = ["Pool", "local_pool"]
