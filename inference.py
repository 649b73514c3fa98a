"""Let a language model defend infected boxes. See `python inference.py --help` and docs/models.md."""

from arena.cli import skip_gradio
from arena.cli.inference import app

if __name__ == "__main__":
    skip_gradio()
    app()
