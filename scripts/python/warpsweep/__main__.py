"""`python -m warpsweep` is the program."""

from ._program import become_program

become_program()
