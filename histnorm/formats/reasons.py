"""Why a word was changed or left alone. Users see these values in `--to table` and `--to jsonl`."""

from enum import StrEnum


class Reason(StrEnum):
    """A format from another package may also keep a word for a reason of its own, as a string."""

    # The model decided.
    MODEL = "model"
    BELOW_THRESHOLD = "below threshold"
    EXPANDED = "abbreviation expanded"
    IDENTITY = "identity"  # a system that changes nothing
    NAME = "name"

    # A person decided.
    EXCEPTION = "exception"
    CHECKED = "checked"
    CONFLICT = "conflict"  # between two editors

    # It is no spelling, or no whole word.
    ABBREVIATION = "abbreviation"
    ADDRESS = "address"
    CATCHWORD = "catchword"
    DAMAGED = "damaged"
    DROP_CAPITAL = "drop capital"
    EDITORS_REMARK = "editor's remark"
    FRAGMENT = "fragment"
    NO_WORD = "no word"  # one of a format's own tokens that has only marks
    NUMBER = "number"
    NUMERAL = "numeral"
    OTHER_LANGUAGE = "other language"
    OTHER_SCRIPT = "other script"
    PUNCTUATION = "punctuation"
    TOO_LONG = "too long"
    UNTAUGHT_SIGN = "untaught sign"  # in a review: a sign that the editor may make a word

    # The file or the user's selectors forbid a change.
    ALREADY_NORMALIZED = "already normalized"
    EDITORS_MARKUP = "editor's markup"
    SKIPPED = "skipped"  # by --skip
    NOT_CHOSEN = "not chosen"  # by --only


BY_MODEL = frozenset({Reason.MODEL, Reason.BELOW_THRESHOLD, Reason.EXPANDED, Reason.IDENTITY})
# Nothing is written to such a word.
READ_ONLY = frozenset(
    {Reason.ALREADY_NORMALIZED, Reason.EDITORS_MARKUP, Reason.SKIPPED, Reason.NOT_CHOSEN}
)
# Such a word stayed without being judged, so it is not known to be its own normalization.
UNJUDGED = READ_ONLY | {
    Reason.CATCHWORD,
    Reason.DAMAGED,
    Reason.FRAGMENT,
    Reason.IDENTITY,
    Reason.NO_WORD,
    Reason.OTHER_LANGUAGE,
}
