"""What TEI's elements mean for a reader of the text. Any other element ends the passage."""

from histnorm.formats import structure
from histnorm.formats.reasons import Reason

NAMESPACE = "http://www.tei-c.org/ns/1.0"


def _names(names: str) -> frozenset[str]:
    return frozenset(names.split())


TEXTS = _names("text sourceDoc")
TOKENS = _names("w tok")  # the second is TEITOK's
# Not the source's words, or without a place for a choice. A word that touches one is left alone.
VERBATIM = _names(
    "altIdent att code collection constraint defaultVal depth dim eg email geo gi height ident "
    "idno institution locus measureGrp msName postBox postCode reg repository series string tag "
    "val width"
)
# Markup that can stand inside a word.
INLINE = VERBATIM | _names(
    "abbr add addName addSpan alt anchor app bibl bloc caesura corr country damage damageSpan date "
    "delSpan distinct district emph eventName expan foreign forename genName geogFeat geogName "
    "gloss handShift hi lem link material measure mentioned milestone mod mtok name nameLink num "
    "objectName objectType offset orgName orig origDate origPlace pc persName placeName ptr rb "
    "rdgGrp redo ref region restore retrace rhyme roleName rs ruby seg settlement shift sic "
    "soCalled subst substJoin sup supplied surname term time title unclear undo unit"
)
# These hold whole words, so two of them side by side are not one word.
WHOLE_WORDS = _names(
    "addName bibl country date forename genName geogName gloss name nameLink orgName origDate "
    "origPlace persName placeName region roleName rs settlement surname term time title"
)
# These hold elements only, so space between their children is no part of the text.
WITHOUT_TEXT = _names("app choice rdgGrp ruby subst")
# These are known to allow a choice among their children.
WITH_TEXT = INLINE - WITHOUT_TEXT - VERBATIM | _names(
    "ab cell del fw head item l label line note p q quote rdg s said speaker stage titlePart"
)
# These divide words, but not sentences.
LINE_ENDS = _names("cb lb pb")
PHRASES = _names("actor cit cl l line phr q quote role roleDesc s said space")
# A quotation that stands directly in one of these is a paragraph.
QUOTATIONS = _names("cit q quote said")
DIVISIONS = _names("back body div div1 div2 div3 div4 div5 div6 div7 epigraph front titlePage")
# These interrupt the text, which goes on after them, and hold a text of their own.
ASIDES = _names("figure fw notatedMusic note noteGrp")
# These hold what does not belong to the reading text: whole words, or letters of one.
VARIANTS = _names("del rdg secl surplus")
REPLACEMENTS = _names("app mod subst")
# Their letters count, but no choice may be written inside them.
LETTERS = _names("am c ex g m")
NO_WORDS = _names("c m")  # unless they are part of one
# Neither text nor an interruption of it.
SILENT = _names(
    "certainty desc figDesc fs index interp metamark precision respons span teiHeader witDetail "
    "xenoData"
)
# The same, but they belong to a reading or a ruby, and so may not stand in `orig`.
BOUND_TO_PARENT = _names("lacunaEnd lacunaStart rt wit witEnd witStart")
# Something stands here that cannot be read. A word that touches one is left alone.
OPAQUE = _names("binaryObject egXML ellipsis formula gap math mei oRef oVar pRef pVar svg")
# If one of these is empty, letters are lost there.
LOSSES = _names("damage supplied unclear")
PROTECTED = {"abbr": Reason.ABBREVIATION, "num": Reason.NUMBER}

# Menota gives a word at several levels, with or without a choice around them.
LEVELS = _names("me:dipl me:facs me:norm me:pal")
MENOTA = {"punct": "pc", "expunged": "del", "suppressed": "surplus"} | {
    level.removeprefix("me:"): level for level in LEVELS
}
# Of a choice's children, the first of these is read.
READINGS = ("orig", "me:dipl", "corr", "expan", "ex", "me:facs")
EXPANSIONS = {"expan": "abbr", "ex": "am"}  # and what they stand for
NORMALIZATIONS = ("reg", "me:norm")

KINDS = {
    "head": structure.HEADING,
    "titlePart": structure.HEADING,
    "l": structure.VERSE,
    "speaker": structure.SPEAKER,
    "stage": structure.STAGE_DIRECTION,
    "item": structure.ITEM,
    "castItem": structure.ITEM,
    "cell": structure.ITEM,
    "label": structure.LABEL,
}
ANCHORED = {"note": structure.NOTE, "fw": structure.FORME_WORK} | dict.fromkeys(
    VARIANTS, structure.VARIANT
)
