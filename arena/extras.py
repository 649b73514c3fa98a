"""The optional parts of the install."""

from importlib.util import find_spec

from arena.errors import SetupError


def missing_extra(extra: str) -> SetupError:
    return SetupError(
        f"This needs the {extra} extra. In the project's folder, run `scripts/install {extra}`, "
        f"or in an environment of your own, `pip install '.[{extra}]'`."
    )


def require_audit() -> None:
    if not find_spec("sklearn"):
        raise missing_extra("audit")


def require_training() -> None:
    """Before anything imports torch."""
    if not all(map(find_spec, ("torch", "transformers", "trl", "peft"))):
        raise missing_extra("train")
