"""What runs in a container, under the image's own Python."""
