"""The returns of the decisions tried from one position, so that none is simulated twice.

Rival rules mostly agree: twenty of them may give an episode only three different doses. A row of
the table gives each episode a decision of its own, so three simulations then serve all twenty.
"""

import numpy as np

from xitek.learning.grid import Indices
from xitek.process import Floats, Position, Values


class ReturnTable:
    """Enter every rival's decisions, simulate the rows that are `pending`, then read returns."""

    def __init__(self, position: Position[object], first: Values, earned: Floats | None) -> None:
        """`earned` is the return of the `first` decisions, if it is known."""
        self._names, self._skipped = tuple(first), ~position.due
        self._decisions = np.array([[first[name] for name in self._names]])  # [row, name, episode]
        self._returns = [] if earned is None else [earned]
        self._free_rows = np.ones(position.count, np.int64)

    def enter(self, decisions: Values) -> Indices:
        """For each episode, the row that holds its decision."""
        wanted = np.array([decisions[name] for name in self._names])
        is_held = (self._decisions == wanted).all(axis=1) | self._skipped
        rows: Indices = is_held.argmax(axis=0)
        if len(new := np.flatnonzero(~is_held.any(axis=0))):
            rows[new] = np.maximum(self._free_rows[new], len(self._returns))
            if rows.max() == len(self._decisions):
                self._decisions = np.concatenate([self._decisions, self._decisions[:1]])
            self._decisions[rows[new], :, new] = wanted.T[new]
            self._free_rows[new] = rows[new] + 1
        return rows

    @property
    def pending(self) -> list[Values]:
        rows = self._decisions[len(self._returns) :]
        return [dict(zip(self._names, row, strict=True)) for row in rows]

    def record(self, earned: Floats) -> None:
        """The return of the first row that is pending."""
        self._returns.append(earned)

    def returns(self, rows: Indices) -> Floats:
        return np.array(self._returns)[rows, np.arange(len(rows))]
