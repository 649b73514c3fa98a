"""Choose the parser. Each is imported on first use: bashlex builds its tables as it loads."""

from functools import lru_cache

from validator.parsing.tree import Block

_BASHLEX_LENGTH = 400  # it is pure Python, and takes milliseconds on a longer skeleton


@lru_cache(maxsize=512)  # most commands share a few skeletons
def parse(skeleton: str) -> Block:
    from validator.parsing import with_bashlex

    if len(skeleton) <= _BASHLEX_LENGTH and (tree := with_bashlex.parse(skeleton)):
        return tree
    from validator.parsing import with_tree_sitter

    return with_tree_sitter.parse(skeleton)
