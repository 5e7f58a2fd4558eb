"""Strip the frame of a conversation, as far as its shape alone gives it away.

That is time stamps, the speaker after a chat's stamp, the headers of a quoted mail, and the markup
of ticket systems. Speakers without a stamp can only be told by how they recur in a corpus, and are
left to `text.find_boilerplate`.
"""

import re
from collections import Counter

_MONTH = (
    r"(?:jan|feb|fév|m[aä]r|a[pbv]r|ma[yig]|mei|ju[nli]|giu|lug|a[uo][gû]|ago|se[pt]|o[cktu]t"
    r"|nov|d[eéi][cz]|ene|gen)[^\W\d]{0,7}\.?"
)
_WEEKDAY = (
    r"(?:(?:mon|tues?|wed(?:nes)?|thu(?:rs?)?|fri|sat(?:ur)?|sun)(?:day)?|\w{3,7}[td]ag|mittwoch"
    r"|\w{3,6}d[iì]|dimanche|lunes|martes|miércoles|jueves|viernes|s[aá]ba[dt]o|dom[ie]n\w+)\.?"
)
_DAY = r"\d\d?(?:st|nd|rd|th|\.)?"
_DATE = (
    rf"(?:{_WEEKDAY},? )?"
    r"(?:\d{1,4}[-./]\d\d?[-./]\d{1,4}"  # 03/01/2024
    rf"|{_MONTH} {_DAY}(?:,? \d{{4}})?"  # January 3, 2024
    rf"|{_DAY}[-/ ](?:de )?{_MONTH}[-/, ]+(?:de )?\d{{2,4}})"  # 3 Jan 2024
)
_TIME = (
    r"\d\d?:\d\d(?::\d\d(?:[.,]\d+)?)?"
    r"(?:[ \u202f]?[ap]\.? ?m\b\.?)?"
    r"(?: ?(?:z|utc|gmt|[ecmp][sd]t|ces?t|bst)\b)?"
)
_STAMP = rf"{_DATE},?[ T]{{1,2}}(?:(?:at|um|à|om|alle|às|a las|-) )?{_TIME}"

# Only a line with a colon in a time, or at its end, needs a closer look.
_TELLING_COLON = re.compile(r":(?:\d\d|$)", re.MULTILINE)
_END_OF_LINE = re.compile("$", re.MULTILINE)
_CLOCK = re.compile(r":\d\d")
_ANY_STAMP = re.compile(rf"\b{_STAMP}", re.IGNORECASE)

# The opening of a line of a chat: "03/01/2024, 09:05 - Ann Lee:" or "[9:05 AM] Ann:".
_CHAT_OPENING = re.compile(
    rf"""
    \W{{0,3}}?
    (?: [\[(] (?-x:{_STAMP}|{_TIME}(?:, {_DATE})?) [\])] | (?-x:{_STAMP}) [ ][-\u2013] )
    (?: [ ] [^\s:]{{1,30}} (?:[ ][^\s:]{{1,30}}){{0,3}} : (?=\s|$) )?  # the speaker
    (?: [^\w<]*+ <[^<>]{{1,60}}> \s*$ )?  # a note in place of a message: <Media omitted>
    """,
    re.IGNORECASE | re.VERBOSE,
)

# The fields of a mail's header, as the common programs name them.
_SENDER = "from|von|de|da|van|fra|från|od|от|发件人|差出人"
_SUBJECT = "subject|betreff|objet|asunto|assunto|oggetto|onderwerp|emne|ämne|temat|тема|主题|件名"
_DATE_FIELD = (
    "sent|date|gesendet|datum|envoyé|enviado|enviada em|enviado el|fecha|data|inviato|verzonden|"
    "sendt|skickat|wysłano|отправлено|дата|发送时间|送信日時"
)
_OTHER_FIELD = (
    "to|cc|bcc|reply-to|importance|attachments|an|à|para|a|aan|til|till|do|кому|收件人|宛先"
)
_FIELD = re.compile(
    rf"[>\s*]*+(?:(?P<sender>{_SENDER})|(?P<subject>{_SUBJECT})|(?P<date>{_DATE_FIELD})"
    rf"|{_OTHER_FIELD})\s?[:\uff1a](?P<value>.*)",
    re.IGNORECASE,
)
_SENDER_FIELD = re.compile(rf"\n[> \t*]*+(?:{_SENDER})\s?[:\uff1a]")
_REPLY_PREFIX = re.compile(r"^(?:[\s*]*+(?:re|fwd?|aw|wg|tr|rv|sv|enc)\s?:)+", re.IGNORECASE)

# The line above such a header, as in "-----Original Message-----".
_HEADER_TITLE = re.compile(r"[>\s]*+(?:[-_=]{2,}+[^-_=]{0,40}+[-_=]*+|begin forwarded .*)\s*", re.I)

# The end of a line that introduces a quotation. It is one only if it also has a date or an address.
_WROTE = re.compile(
    r"(?:wrote|writes|a écrit|escribió|escreveu|ha scritto) ?:$|(?:schrieb|schreef) .{1,80}:$"
)
_DATE_OR_ADDRESS = re.compile(r"\d:\d\d|\b\d{4}\b|\w@\w")
_LONGEST_ATTRIBUTION = 200

# Mail programs wrap such a line before its address, or before its last word.
_WRAPPED_ATTRIBUTION = re.compile(r"\n(?=(?:[^\s>]{1,80}+> )?wrote:)")

# A tag in braces that is closed by its own name, as in "{code:java}retry{code}".
_BRACE_TAG = re.compile(r"\{([a-z]{3,12})(?::[^{}\n]{0,200}+)?\}")
# Each kind of other markup, under a character that it has.
_OTHER_MARKUP = {
    "~": re.compile(r"\[~[\w.:@-]++\]"),  # a mention
    "!": re.compile(  # a picture, perhaps with options: "!shot.png|thumbnail!"
        r"!(?<![\w!]!)(?=\w)[\w .-]{1,100}?\.(?:png|jpe?g|gif)(?:\|[^!\n]{0,100}+)?!"
    ),
    "`": re.compile(r"```[\w+#-]{1,20}+(?=\n)"),  # the language of a block of code
    "h": re.compile(r"h[1-6]\.(?<![^\n]...)(?= )"),  # a heading
}


def strip_frames(text: str) -> str:
    """Return `text` without its frames. Each rule is tried only if a quick search calls for it."""
    if "{" in text:
        text = _strip_brace_tags(text)
    for sign, markup in _OTHER_MARKUP.items():
        if sign in text:
            text = markup.sub(" ", text)
    if "wrote:" in text:
        text = _WRAPPED_ATTRIBUTION.sub(" ", text)
    if _may_hold_header(text):
        text = "\n".join(_without_headers(text.split("\n")))

    kept = []
    end = 0
    for colon in _TELLING_COLON.finditer(text):
        if colon.start() >= end:
            start = text.rfind("\n", 0, colon.start()) + 1
            kept.append(text[end:start])
            end = _END_OF_LINE.search(text, start).start()  # type: ignore[union-attr]
            kept.append(_strip_line(text[start:end]))
    return "".join([*kept, text[end:]])


def _may_hold_header(text: str) -> bool:
    has_fields = text.count(":") + text.count("\uff1a") > 1
    return has_fields and bool(_SENDER_FIELD.search(f"\n{text.lower()}"))


def _strip_brace_tags(text: str) -> str:
    """Replace by a space each tag in braces whose name occurs twice."""
    n_tags = Counter(_BRACE_TAG.findall(text))
    return _BRACE_TAG.sub(lambda tag: " " if n_tags[tag[1]] > 1 else tag[0], text)


def _strip_line(line: str) -> str:
    """Return a line without its stamps and a chat's speaker, or "" if it introduces a quote."""
    may_introduce = line.endswith(":") and len(line) <= _LONGEST_ATTRIBUTION
    if may_introduce and _WROTE.search(line) and _DATE_OR_ADDRESS.search(line):
        return ""
    if not _CLOCK.search(line):
        return line
    if opening := _CHAT_OPENING.match(line):
        line = line[opening.end() :].lstrip()
    return _ANY_STAMP.sub(" ", line)


def _without_headers(lines: list[str]) -> list[str]:
    """Return the lines without the headers of mails. Only the words of their subjects stay.

    Those are marked as quoted, so that a subject that many mails have is not taken for a footer.
    """
    kept: list[str] = []
    fields: list[re.Match[str]] = []
    for line in [*lines, ""]:
        if field := _FIELD.match(line):
            fields.append(field)
            continue
        if _is_header(fields):
            _drop_title(kept)
            subjects = [field["value"] for field in fields if field["subject"]]
            kept += [f">{_REPLY_PREFIX.sub('', subject)}" for subject in subjects]
        else:
            kept += [field.string for field in fields]
        fields = []
        kept.append(line)
    return kept[:-1]


def _is_header(fields: list[re.Match[str]]) -> bool:
    """Return whether a run of fields is a mail's. "From:" and "To:" alone may be a journey's."""
    if not any(field["sender"] for field in fields):
        return False
    return any(
        field["subject"] or "@" in field["value"] or (field["date"] and ":" in field["value"])
        for field in fields
    )


def _drop_title(lines: list[str]) -> None:
    """Remove, in place, a last line that only announces a header."""
    while lines and not lines[-1].strip("> "):
        lines.pop()
    if lines and _HEADER_TITLE.fullmatch(lines[-1]):
        lines.pop()
    lines.append("")
