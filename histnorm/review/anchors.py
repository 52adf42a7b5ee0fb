"""Finding a place again in a text that was edited. Where that is not certain, it is not found."""

LEAST_CONTEXT = 24  # characters that must match besides the word
EDGE = "\0"


def relocated(old: str, new: str, start: int, end: int) -> int | None:
    """Where `old[start:end]` starts in `new`.

    Its context must occur just once in each text. If an edit is so near that only the context on
    one side is left, the other side must not point elsewhere.
    """
    if found := _matches(old, new, start, end, LEAST_CONTEXT // 2, LEAST_CONTEXT // 2):
        return found[0] if len(found) == 1 else None
    old, new, start, end = EDGE + old + EDGE, EDGE + new + EDGE, start + 1, end + 1
    if start > LEAST_CONTEXT:
        found += _matches(old, new, start, end, LEAST_CONTEXT, 0)
    if len(old) - end > LEAST_CONTEXT:
        found += _matches(old, new, start, end, 0, LEAST_CONTEXT)
    return found[0] - 1 if len(set(found)) == 1 else None


def _matches(old: str, new: str, start: int, end: int, left: int, right: int) -> list[int]:
    """The context doubles until it is unique. Two matches mean that it never was."""
    while True:
        low, high = max(0, start - left), min(len(old), end + right)
        found = [at + start - low for at in _first_two(new, old[low:high])]
        can_grow = (left and low) or (right and high < len(old))
        if not (found and can_grow) or len(found) == len(_first_two(old, old[low:high])) == 1:
            return found
        left, right = 2 * left, 2 * right


def _first_two(text: str, part: str) -> list[int]:
    first = text.find(part)
    return [at for at in (first, text.find(part, first + 1) if first >= 0 else -1) if at >= 0]
