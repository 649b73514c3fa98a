"""One process per box, outside it and invisible from it, with no rights on the machine.

It builds the box, drives its shell, clock and services, and reads it for the grader. It executes nothing that it
finds there: the box's init starts every program.
"""
