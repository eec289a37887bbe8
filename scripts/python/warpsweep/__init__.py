"""Checked, timed sweeps of GPU kernels.

Each function runs the command of its name. Further keywords are that command's options: `fresh=True` is `--fresh`,
`by="kernel"` is `--by kernel`, and `set={"n": [1, 2]}` is `--set n=1,2`.
"""

from ._commands import best, compare, report, run
from ._program import Error

__all__ = ["Error", "best", "compare", "report", "run"]
