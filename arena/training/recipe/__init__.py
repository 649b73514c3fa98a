"""`arena train recipe`: a model learns to clean live boxes from a teacher, and then from its own play."""
