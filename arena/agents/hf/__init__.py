"""A model that runs in this process, with transformers. This needs the `train` extra."""
