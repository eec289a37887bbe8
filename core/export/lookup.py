"""The tuned configurations, with an object tuned_<plugin> for each plugin. It needs only the standard library."""

from __future__ import annotations

import functools
import heapq
import json
import math
import operator
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

_NEIGHBOURS = 4
_MAX_LOSSES = 16
_UNKNOWN_LOSS, _UNKNOWN_WEIGHT = 0.25, 0.1


class Choice(dict[str, Any]):
    """A configuration, by the names of its axes. `keywords` has only its tuning parameters."""

    keywords: dict[str, Any]


def _divide(left: int, right: int) -> int:
    quotient = abs(left) // abs(right)
    return quotient if (left < 0) == (right < 0) else -quotient


def _power(base: int, exponent: int) -> int:
    if exponent < 0 or (abs(base) > 1 and exponent > 63):
        raise OverflowError
    return int(base**exponent)


def _shift(left: int, right: int) -> int:
    if right < 0 or (left != 0 and right > 62):
        raise OverflowError
    return left << right if left != 0 else 0


_CONSTANT, _FIELD, _INVERT, _FIRST_OPERATOR, _OR_ELSE = 0, 1, 2, 3, 19
_COMPARISONS = (operator.lt, operator.le, operator.gt, operator.ge, operator.eq, operator.ne)
# What each operator does to integers, and to reals.
_OPERATORS: Sequence[tuple[Callable[[Any, Any], Any], Callable[[float, float], Any]]] = (
    (operator.add, operator.add),
    (operator.sub, operator.sub),
    (operator.mul, operator.mul),
    (_divide, operator.truediv),
    (lambda left, right: left - right * _divide(left, right), math.fmod),
    (_power, math.pow),
    (_shift, lambda left, right: left * 2.0**right),
    (min, min),
    (max, max),
    (lambda left, right: -(-left // right), lambda left, right: float(math.ceil(left / right))),
    *((each, each) for each in _COMPARISONS),
)


def _operate(action: int, left: float, right: float) -> float:
    """Integers have 64 bits, and divide as in C."""
    on_integers, on_reals = _OPERATORS[action - _FIRST_OPERATOR]
    is_real = isinstance(left, float) or isinstance(right, float)
    result: float = on_reals(float(left), float(right)) if is_real else on_integers(left, right)
    if not (math.isfinite(result) if is_real else -(2**63) <= result < 2**63):
        raise OverflowError
    return result


def _logarithm(value: float, unit: float) -> float:
    return math.copysign(math.log2(max(abs(value) / unit, 1)), value)


class _Neighbour(NamedTuple):
    distance: float  # It is zero only for the wanted problem.
    winner: int
    group: int
    entry: int


class Tuned:
    def __init__(self, tables: str) -> None:
        self._tables = json.loads(tables)
        self._texts: list[str] = self._tables["text_names"]
        self._numbers: list[str] = self._tables["number_names"]
        self.choices = [Choice(each) for each in self._tables["choices"]]
        for choice in self.choices:
            choice.keywords = {name: choice[name] for name in self._tables["keyword_names"] if name in choice}
        self.choose = functools.lru_cache(maxsize=4096, typed=True)(self._choose)

    def _choose(self, **problem: float | str | None) -> Choice | None:
        """The allowed configuration that has lost the least on the nearest problems, or None."""
        if unknown := problem.keys() - {*self._texts, *self._numbers}:
            fields = ", ".join(filter(None, self._texts + self._numbers))
            raise TypeError(f"a problem has no field {min(unknown)!r}; it has {fields}")
        if others := [name for name in self._texts if not isinstance(problem.get(name), str | None)]:
            raise TypeError(f"the field {others[0]!r} is text, as in the results file")
        numbers = [self._number(name, problem.get(name)) for name in self._numbers]
        near = self._find(problem, numbers)
        if not near:
            return None
        for option in self._ranked_options(near):
            choice, first_step, end_step, is_suspect = self._tables["options"][option]
            has_passed = near[0].distance == 0 and option == self._losses(near[0])[0][0]
            if (has_passed or not is_suspect) and self._holds(first_step, end_step, numbers, near[0]):
                return self.choices[int(choice)]
        return None

    def _number(self, name: str, value: Any) -> float | None:  # noqa: ANN401 - NumPy's numbers will do too.
        if value is None:
            return None
        return float(value) if name in self._tables["real_names"] or value != int(value) else int(value)

    def _part(self, table: str, index: int, length: int) -> list[Any]:
        return list(self._tables[table][index * length : (index + 1) * length])

    def _losses(self, near: _Neighbour) -> list[tuple[int, float]]:
        _, first, end = self._tables["entries"][near.entry]
        return list(self._tables["losses"][first:end])

    def _in_group(self, group: int, numbers: Sequence[float | None]) -> Iterator[_Neighbour]:
        first, end, _, _, emphasis, _, _ = self._tables["groups"][group]
        count = len(numbers)
        axes = self._part("axes", group, count)
        given = {i: float(each) for i, each in enumerate(numbers) if each is not None and axes[i][0] != 0}
        place = {i: _logarithm(each, self._tables["units"][i]) for i, each in given.items()}
        factors = {i: exponent for i, (_, exponent) in enumerate(axes) if exponent != 0}
        if factors.keys() <= given.keys():
            place[count] = sum(exponent * place[i] for i, exponent in factors.items())
        weights = [weight for weight, _ in axes] + [emphasis]
        for entry in range(first, end):
            tuned, coordinates = self._part("numbers", entry, count), self._part("coordinates", entry, count + 1)
            distance = sum(abs(each - coordinates[i]) * weights[i] for i, each in place.items())
            is_same = all(each == tuned[i] for i, each in given.items())
            yield _Neighbour(0 if is_same else distance + 1e-9, self._tables["entries"][entry][0], group, entry)

    def _neighbours(
        self, texts: Mapping[str, object], numbers: Sequence[float | None], are_solved: bool
    ) -> Iterator[_Neighbour]:
        for group, (*_, is_solved) in enumerate(self._tables["groups"]):
            own = zip(self._texts, self._part("texts", group, len(self._texts)), strict=True)
            if is_solved == are_solved and all(not text or texts.get(name) in (None, text) for name, text in own):
                yield from self._in_group(group, numbers)

    def _find(self, texts: Mapping[str, object], numbers: Sequence[float | None]) -> list[_Neighbour]:
        """Another device's problems are taken only if the wanted device has none."""

        def is_unsolved(wanted: Mapping[str, object]) -> bool:
            return any(each.distance == 0 for each in self._neighbours(wanted, numbers, False))

        near = heapq.nsmallest(_NEIGHBOURS, self._neighbours(texts, numbers, True))
        if not near and not is_unsolved(texts):
            texts = {**texts, "device": None}
            near = heapq.nsmallest(_NEIGHBOURS, self._neighbours(texts, numbers, True))
        return near if near and (near[0].distance == 0 or not is_unsolved(texts)) else []

    def _ranked_options(self, near: Sequence[_Neighbour]) -> list[int]:
        """By mean gain. An option that a neighbour lacks counts only if that neighbour's list of losses is full."""
        _, _, first, end, _, slack, _ = self._tables["groups"][near[0].group]
        gains, weights = dict.fromkeys(range(first, end), 0.0), dict.fromkeys(range(first, end), _UNKNOWN_WEIGHT)
        for each in near:
            losses = dict(self._losses(each) if each.group == near[0].group else [])
            weight = ((near[0].distance + slack) / (each.distance + slack)) ** 2
            for option in gains if len(losses) == _MAX_LOSSES else losses:
                gains[option] += weight * (_UNKNOWN_LOSS - losses.get(option, _UNKNOWN_LOSS))
                weights[option] += weight
        if near[0].distance == 0:
            gains[self._losses(near[0])[0][0]] = math.inf
        return sorted(gains, key=lambda option: -gains[option] / weights[option])

    def _holds(self, at: int, end: int, numbers: Sequence[float | None], near: _Neighbour) -> bool:
        """A number that is left out has the neighbour's value."""
        stack: list[float] = []
        while at < end:
            action, argument = self._tables["steps"][at]
            at += 1
            if action == _CONSTANT:
                stack.append(self._tables["constants"][argument])
            elif action == _FIELD:
                tuned = self._part("numbers", near.entry, len(numbers))[argument]
                is_real = self._numbers[argument] in self._tables["real_names"]
                stack.append(given if (given := numbers[argument]) is not None else tuned if is_real else int(tuned))
            elif action == _INVERT:
                stack[-1] = not stack[-1]
            elif action < _OR_ELSE:
                try:
                    stack[-2:] = [_operate(action, *stack[-2:])]
                except (ArithmeticError, ValueError):
                    return False
            elif bool(stack[-1]) == (action == _OR_ELSE):
                stack[-1], at = bool(stack[-1]), argument
            else:
                stack.pop()
        return bool(stack[0])
