"""From saved runs and live episodes to a better model. Only `sft` and `grpo` need the `train` extra."""
