"""Failures whose message is written for the user. None of them may quote a running episode's answers."""


class ArenaError(Exception):
    """Base of every failure that the arena can explain."""


class BadInput(ArenaError):
    """The caller asked for something impossible. Nothing changed, and the message names the fix."""


class SetupError(ArenaError):
    """This machine lacks something that boxes need."""


class BoxError(ArenaError):
    """A box failed to start or stopped answering."""


class BoxWrecked(BoxError):
    """What ran in a box left it unable to run anything more."""
