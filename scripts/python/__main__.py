"""Where the program enters the package: `python FOLDER report ...` or `python FOLDER host ...`.

Any Python must be able to read this file, to say that it is too old.
"""

import sys

UNSUITABLE = 4  # core/python/interpreter.hpp has this status too.


def main(task: str, *words: str) -> int:
    if sys.version_info < (3, 10):
        return UNSUITABLE
    if task == "report":
        from warpsweep._report import draw

        return 0 if draw(*words) else UNSUITABLE

    from warpsweep._host.server import serve

    serve()
    return 0


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
