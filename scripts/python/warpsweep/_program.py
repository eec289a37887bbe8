"""Finds the program, and starts it."""

import os
import shutil
import signal
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple, NoReturn

BAD_ROWS = 1  # The exit status of a command that has done its work, and has found a wrong or a slower row.
IN_HOST = "WARPSWEEP_IN_HOST"  # It is set in the processes that import a sweep's module.


class Error(RuntimeError):
    """A command has failed. `status` is its exit status: 2 for bad input, and 3 for a fault of the machine."""

    def __init__(self, message: str, status: int) -> None:
        super().__init__(message)
        self.status = status


class Printed(NamedTuple):
    output: str
    last_message: str


def program() -> str:
    """A wheel has the program inside the package. Beside any other installation, it is on PATH."""
    found = shutil.which("warpsweep", path=Path(__file__).with_name("_tree") / "bin") or shutil.which("warpsweep")
    if found is None:
        raise Error("the program warpsweep is not on PATH; add the `bin` folder of its installation", 3)
    return found


def environment() -> dict[str, str]:
    """Names this interpreter and NVIDIA's wheels, unless the user has chosen others."""
    defaults = {"WARPSWEEP_PYTHON": sys.executable}
    toolkits = (Path(folder, "nvidia", "cu13") for folder in sys.path)
    if toolkit := next(filter(Path.is_dir, toolkits), None):
        defaults["WARPSWEEP_TOOLKIT"] = str(toolkit.absolute())
    return {**os.environ, **{name: os.environ.get(name) or value for name, value in defaults.items()}}


def become_program(*words: str) -> NoReturn:
    for ignored_by_python in (signal.SIGPIPE, signal.SIGXFSZ):
        signal.signal(ignored_by_python, signal.SIG_DFL)
    os.execve(program(), ["warpsweep", *words, *sys.argv[1:]], environment())


def become_slurm_command() -> NoReturn:
    become_program("slurm")


def execute(words: Sequence[str], *, shows_output: bool = False) -> Printed:
    """Returns what a command prints. Its messages pass through `sys.stderr`, which is where a notebook sees them."""
    import subprocess
    import tempfile
    from collections import deque

    if IN_HOST in os.environ:
        raise Error('a sweep\'s own module runs warpsweep; put that behind `if __name__ == "__main__":`', 2)
    last_lines: deque[str] = deque(maxlen=40)
    with (
        tempfile.TemporaryFile("w+", encoding="utf-8", errors="replace") as output,
        subprocess.Popen(
            [program(), *words],
            stdout=output,
            stderr=subprocess.PIPE,
            env=environment(),
            encoding="utf-8",
            errors="replace",
        ) as process,
    ):
        try:
            for line in process.stderr or ():
                last_lines.append(line)
                sys.stderr.write(line)
        except KeyboardInterrupt:
            process.send_signal(signal.SIGINT)  # It saves its rows, and a later run resumes.
            process.communicate()
            raise
        if process.wait() not in (0, BAD_ROWS):
            raise Error("".join(last_lines).strip(), process.returncode)
        output.seek(0)
        printed = output.read()
    if shows_output:
        sys.stdout.write(printed)
    return Printed(printed, last_lines[-1].removesuffix("\n") if last_lines else "")
