"""Taking in a colleague's work: another project, or a sheet that was filled in."""

from pathlib import Path

from histnorm.errors import HistnormError
from histnorm.files import short_hash
from histnorm.review.sheet import checked_rows
from histnorm.review.store import Store
from histnorm.review.verdicts import clean_answer, new_verdict


def merge(store: Store, other: Path) -> int:
    """Returns how many verdicts were new. Nothing is overruled: what disagrees is a conflict."""
    known = store.log().numbers
    if other.is_dir():
        with Store(other, own=False) as theirs:
            log = theirs.log()
            versions = {verdict.place.text for verdict in log.verdicts if verdict.place}
            store.add(log.verdicts, log.withdrawn, {v: theirs.letters(v) for v in versions})
        return sum(verdict.id not in known for verdict in log.verdicts)
    if not (rows := checked_rows(other)):
        raise HistnormError(f"{other}: neither a project's folder nor a sheet with checked rows")
    verdicts = []
    for original, answer in rows.items():
        try:
            verdict = new_verdict(other.name, original, clean_answer(answer, original))
        except HistnormError as error:
            raise HistnormError(f"{other}: '{original}': {error}") from error
        # A row is known by what it says, so a sheet can be merged again as it fills.
        id = short_hash([original]) + short_hash([original, answer])
        verdicts.append(verdict._replace(id=id, act=id))
    store.add(verdicts)
    return sum(verdict.id not in known for verdict in verdicts)
