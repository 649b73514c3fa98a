"""N-gram speculative decoding, which guesses a reply's next tokens from what has followed the same tokens before.

A model checks several guesses in one pass for little more than the cost of one token. A guess is kept only if the model
then chooses that very token, so guessing changes no reply, apart from rounding.
"""

from arena.agents.hf.batches import Tokens

CONTEXT = 3
MOST_GUESSED = 7
MOST_KNOWN = 100_000


class Ngrams(dict[tuple[int, ...], int]):
    """The token that last followed each short run of tokens."""

    def learn(self, tokens: Tokens) -> None:
        if len(self) > MOST_KNOWN:
            self.clear()
        self.update((tuple(tokens[at - CONTEXT : at]), tokens[at]) for at in range(CONTEXT, len(tokens)))


def guess(tokens: Tokens, most: int, *sources: Ngrams) -> Tokens:
    """Each token comes from the first source that has seen the ones before it."""
    last, guessed = tuple(tokens[-CONTEXT:]), list[int]()
    while len(guessed) < min(most, MOST_GUESSED) and (known := [each[last] for each in sources if last in each]):
        guessed.append(known[0])
        last = (*last[1:], known[0])
    return guessed
