"""Keys of a study that are each valid, but cannot hold together or look like a slip."""

from collections.abc import Iterator, Sequence
from itertools import permutations

from weather import Note
from xitek.wheat.goal import QUANTITIES, Goal, Limit
from xitek.wheat.lever import Lever


def contradictions(levers: Sequence[Lever], goal: Goal) -> list[str]:
    within_levers = (found for lever in levers for found in lever.contradictions(levers))
    return [*within_levers, *_of_limits(levers, goal)]


def doubtful_limits(goal: Goal) -> Iterator[Note]:
    for key, limit in _by_key(goal).items():
        _, usual = QUANTITIES[limit.quantity]
        yield from usual.doubts(f"{key} ({limit.quantity})", limit.bound)


def _by_key(goal: Goal) -> dict[str, Limit]:
    return {f"goal.limits[{rank}]": limit for rank, limit in enumerate(goal.limits, start=1)}


def _of_limits(levers: Sequence[Lever], goal: Goal) -> Iterator[str]:
    reaches = {name: reach for lever in levers for name, reach in lever.reach().items()}
    limits = _by_key(goal)
    for key, limit in limits.items():
        reach = reaches.get(limit.quantity)
        if reach and max(limit.sign * (end - limit.bound) for end in (reach.least, reach.most)) < 0:
            yield Note(
                "{key} bounds {quantity} at {bound:g}, but {keys} keep it within {least:g}–{most:g}"
            ).format(key=key, quantity=limit.quantity, bound=limit.bound, **vars(reach))
    for (floor_key, floor), (ceiling_key, ceiling) in permutations(limits.items(), 2):
        crossed = floor.sign > 0 > ceiling.sign and floor.bound > ceiling.bound
        shares = [limit.share_of_years for limit in (floor, ceiling) if limit.share_of_years]
        overlap = not shares or sum(shares) > 1
        if floor.quantity == ceiling.quantity and crossed and overlap:
            yield Note("{floor} asks for more {quantity} than {ceiling} allows").format(
                floor=floor_key, quantity=floor.quantity, ceiling=ceiling_key
            )
