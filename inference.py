"""Let a language model defend infected boxes. See `python inference.py --help` and docs/agents.md."""

from arena.cli import inference, main

if __name__ == "__main__":
    main(inference)
