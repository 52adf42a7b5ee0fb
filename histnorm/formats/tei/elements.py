"""What TEI's elements mean for a reader of the text. Any other element ends the passage."""

NAMESPACE = "http://www.tei-c.org/ns/1.0"


def _names(names: str) -> frozenset[str]:
    return frozenset(names.split())


TEXTS = _names("text sourceDoc")
# Markup that can stand inside a word.
INLINE = _names(
    "abbr add addName addSpan alt anchor app bibl bloc caesura corr country damage damageSpan date "
    "delSpan distinct district emph eventName expan foreign forename genName geogFeat geogName "
    "gloss handShift hi lem link material measure mentioned milestone mod name nameLink num "
    "objectName objectType offset orgName orig origDate origPlace pc persName placeName ptr rb "
    "rdgGrp redo ref region restore retrace rhyme roleName rs ruby seg settlement shift sic "
    "soCalled subst substJoin supplied surname term time title unclear undo unit"
)
# These hold elements only, so space between their children is no part of the text.
WITHOUT_TEXT = _names("app choice rdgGrp ruby subst")
# These are known to allow a choice among their children.
WITH_TEXT = INLINE - WITHOUT_TEXT | _names(
    "ab cell del fw head item l label line note p q quote rdg s said speaker stage titlePart"
)
# These divide words, but not sentences.
LINE_ENDS = _names("cb gb lb pb")
PHRASES = _names("cl l line phr q quote said space")
# These interrupt the text, which goes on after them, and hold a text of their own.
ASIDES = _names("figure fw notatedMusic note noteGrp")
# These hold what does not belong to the reading text: whole words, or letters of one.
VARIANTS = _names("del rdg secl surplus")
REPLACEMENTS = _names("app mod subst")
# Their letters count, but no choice may be written inside them.
LETTERS = _names("am c ex g m")
# Neither text nor an interruption of it.
SILENT = _names("certainty index metamark precision respons witDetail")
# The same, but they belong to a reading or a ruby, and so may not stand in `orig`.
BOUND_TO_PARENT = _names("lacunaEnd lacunaStart rt wit witEnd witStart")
# Not the source's words, or without a place for a choice. A word that touches one is left alone.
OPAQUE = _names(
    "altIdent att binaryObject code collection constraint defaultVal depth desc dim eg egXML "
    "ellipsis email f figDesc formula fs gap geo gi height ident idno institution interp locus "
    "measureGrp memberOf msName oRef oVar outputRendition pRef pVar postBox postCode reg "
    "repository series span string tag teiHeader val width xenoData"
)
PROTECTED = {"abbr": "abbreviation", "num": "number"}
# Of a choice's children, the first of these is read.
READINGS = ("orig", "corr", "expan", "ex")
