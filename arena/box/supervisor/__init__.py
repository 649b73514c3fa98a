"""One process per box, with no rights on the machine and out of the agent's reach.

It builds the box, drives its shell, clock and services, and reads it for the grader. It runs nothing that it finds
there: every program starts inside the box, as one of the box's users. A back end provides that isolation.
"""
