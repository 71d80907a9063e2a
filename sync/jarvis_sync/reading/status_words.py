"""The words in which people state a status, in English and in other languages."""

import re
from functools import lru_cache

_ENGLISH = {
    "proposed": "proposed, proposal, draft, drafting, pending, on hold, deferred, postponed, "
    "provisional, tentative, review, in review, under review, needs review, discussion, "
    "in discussion, under discussion, under consideration, open, wip, work in progress, "
    "in progress, rfc, idea, submitted, undecided, tbd, paused, parked, last call, awaiting, "
    "not yet",
    "active": "active, accepted, approved, implemented, implementable, implementing, amended, "
    "adopted, agreed, decided, final, finalized, finalised, done, complete, completed, current, "
    "stable, ratified, confirmed, shipped, released, published, merged, committed, live, valid, "
    "effective, in effect, in force, in use, updated, revised, extended, resolved",
    "superseded": "superseded, superceded, superseeded, replaced, deprecated, obsolete, obsoleted, "
    "outdated, retired, archived, expired, inactive, discontinued, supplanted, subsumed, "
    "overridden, sunset, sunsetted, removed, merged into, no longer",
    "reversed": "reversed, reverted, revoked, rescinded, repealed, overturned, rolled back",
    "rejected": "rejected, declined, withdrawn, abandoned, cancelled, canceled, dropped, denied, "
    "refused, discarded, wontfix, won't do, won't fix, won't implement, not accepted, "
    "not approved, not adopted, not pursued, not planned",
}
STATUS_WORDS = {word: status for status, words in _ENGLISH.items() for word in words.split(", ")}

# Patterns in Spanish, Portuguese, French, Italian, German, Dutch, the Nordic languages, Polish,
# Czech and Russian, then in Chinese, Japanese and Korean, which have no spaces to match on.
_REPLACED = (
    r"(?:re?emplazad|sustituid|substitu[ií]d|sostituit|superad)[oa]|remplacée?|zastąpion[yae]"
    r"|nahrazen[oa]?|замен[её]н[аоы]?"
)
_TRANSLATIONS = {
    "not accepted": (
        r"(?:no|não|non|nicht|niet|не) (?:ac+e[pit]+\w+|ap+ro[bvu]+\w+|akzeptiert|angenommen"
        r"|geaccepteerd|принят\w*)",
        "未接受|不接受|未通过|未通過|未采纳|不采纳|不採用|不承認",
    ),
    "partially": (r"parcialmente|partiellement|parzialmente|teilweise|deels|частично", "部分"),
    "superseded by": (
        rf"(?:{_REPLACED}) (?:por|pel[oa]|par|da|przez|на)|(?:ersetzt|abgelöst) (?:durch|von)"
        r"|vervangen door|ersatt av|erstattet a[fv]",
        r"已?被(?=.{0,300}(?:取代|替代))"
        r"|^(?=.{1,300}(?:により|によって|に) ?置き?換え?(?:済|られ|$))",
    ),
    "superseded": (
        rf"{_REPLACED}|(?:ersetzt|abgelöst)(?=\W*$)|obsolet[oa]|obsolète|dépréciée?|deprecat[oa]"
        r"|de[ps]\w{1,6}(?:cad|iad|uad)[oa]|veraltet|überholt|vervangen|verouderd|устарел\w*",
        "已?(?:废弃|廢棄|弃用|棄用|过时)|已(?:取代|替代)|廃止|非推奨|置き?換え?済み?|대체됨|폐기",
    ),
    "supersedes": (r"re?emplaza a|sustituye a|substitui|remplace|sostituisce|ersetzt|vervangt", ""),
    "rejected": (
        r"(?:rechazad|rejeitad|recusad|descartad|rifiutat|respint|cancelad)[oa]|rejetée?|refusée?"
        r"|abandonnée?|abgelehnt|verworfen|zurückgezogen|afgewezen|verworpen|avvisad|avvist|afvist"
        r"|odrzucon[yae]|zamítnut[oa]?|отклон[её]н[аоы]?|отвергнут[аоы]?",
        "已?(?:拒绝|拒絕|否决|否決|驳回)|却下|棄却|거부|거절|기각|반려",
    ),
    "proposed": (
        r"(?:propuest|propost)[oa]|proposée?|borrador|rascunho|brouillon|bozza|pendi?ente"
        r"|en attente|vorgeschlagen|vorschlag|entwurf|voorgesteld|föreslagen|foreslått?"
        r"|(?:za)?proponowan[yae]|navržen[oa]?|предложен[аоы]?|черновик",
        "已?(?:提议|提議|提案)|草案|草稿|待定|検討中|下書き|保留|承認待ち|제안|초안",
    ),
    "accepted": (
        r"(?:aceptad|aprobad|aprovad|aceit|accettat|approvat|implementad)[oae]|acceptée?|approuvée?"
        r"|adoptée?|validée?|vigente|akzeptiert|angenommen|beschlossen|entschieden|genehmigt"
        r"|umgesetzt|geaccepteerd|aangenomen|goedgekeurd|godkänd|accepterad|godkjent|godkendt"
        r"|(?:zaakceptowan|przyjęt)[yae]|přijat[oa]?|schválen[oa]?|принят[аоы]?|утвержд[её]н[аоы]?",
        "已?(?:接受|采纳|採納|通过|批准)|承認|採用|採択|승인|채택|수락",
    ),
}

# What a heading or a label is called, if a status follows it.
LABEL = (
    r"(?:(?:adr|decision|current|document|rfc) )?(?:status|state)(?: history| log)?|estado|estatus"
    r"|situação|statut|état|stato|zustand|stav|статус|состояние|状态|狀態|状態|ステータス|상태"
)


@lru_cache(maxsize=64)  # one status line is looked at several times
def in_english(text: str) -> str:
    """The text with its status words translated. Links are left as they are."""
    pattern = "|".join(
        rf"((?<![^\W_])(?:{spaced})(?![^\W_])|{unspaced or '(?!)'})"
        for spaced, unspaced in _TRANSLATIONS.values()
    )
    words = ["", *_TRANSLATIONS]
    return re.sub(
        rf"(?i)\[[^\[\]]*+\]\([^()]*+\)|\[\[[^\[\]]*+\]\]|{pattern}",
        lambda found: f" {words[found.lastindex]} " if found.lastindex else found[0],
        text,
    )
