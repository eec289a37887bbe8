"""The functions of functions.yaml."""


def steps(n):
    return [float(i) for i in range(n)]


def doubled(x):
    return 2 * x


def add_into(x, y, turns):
    y[:] = 0
    for _ in range(turns):
        y += x * (2 / turns)
