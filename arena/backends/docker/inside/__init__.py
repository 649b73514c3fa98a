"""The supervisor as a container's PID 1, which no signal from the box can reach. The image's own Python runs it."""
