"""Playing many episodes, saving them and adding up their scores."""
