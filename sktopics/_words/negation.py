"""Join a negator to the word that it negates, so that "not good" is another term than "good"."""

from dataclasses import dataclass

from sktopics._words.cache import Cache
from sktopics._words.word import GAP, Case, Kind, Word


@dataclass(frozen=True)
class _Grammar:
    """How a language negates. Each field holds words with spaces between them."""

    negators: str
    """The first one stands for them all: "never arrived" and "not arrived" are one term."""
    barriers: str = ""
    """Words that a negation does not reach past: conjunctions, and the "only" of "not only"."""
    intensifiers: str = ""
    """Words that it reaches past, as it does past function words: "not terribly clean"."""
    may_follow: bool = False
    """Whether a negator may also follow its word, as in German "funktioniert nicht"."""


_GRAMMARS = {
    "en": _Grammar(
        "not no never without nor neither nothing nobody none nowhere",
        "although and as because but except if just only or than that unless until what when "
        "whether which while who why",
        "able absolutely entirely especially exactly extremely fully longer overly particularly "
        "really seem seems seemed super terribly totally up",
    ),
    "es": _Grammar(
        "no nunca jamás ni sin tampoco ningún ninguna ninguno",
        "aunque cuando o pero porque que si sino solo sólo y",
        "realmente especialmente",
    ),
    "fr": _Grammar(
        "pas jamais sans aucun aucune ni guère non",
        "car et mais ou parce quand que qui seulement",
        "particulièrement tellement",
        may_follow=True,
    ),
    "de": _Grammar(
        "nicht kein keine keinen keinem keiner keines nie niemals nichts ohne niemand",
        "aber dass denn nur oder sondern und weil wenn",
        "besonders richtig",
        may_follow=True,
    ),
    "pt": _Grammar(
        "não nao nunca jamais nem sem nenhum nenhuma",
        "apenas e mas ou porque porém quando que só",
        "realmente",
    ),
    "it": _Grammar(
        "non mai senza né nessun nessuna nessuno neanche nemmeno",
        "che e ma o perché però quando se solo",
        "affatto particolarmente",
    ),
    "nl": _Grammar(
        "niet geen nooit zonder niemand",
        "alleen als dat en maar of omdat want",
        "bijzonder helemaal",
        may_follow=True,
    ),
    "ca": _Grammar("no mai sense", "i o però que"),
    "da": _Grammar("ikke ingen aldrig uden", "eller kun men og", may_follow=True),
    "el": _Grammar("δεν μην όχι χωρίς", "αλλά και μόνο"),
    "nb": _Grammar("ikke ingen aldri uten", "bare eller men og", may_follow=True),
    "pl": _Grammar("nie bez nigdy", "ale i lub tylko"),
    "ro": _Grammar("nu fără niciodată", "dar doar sau și"),
    "ru": _Grammar("не нет без никогда", "и или но только"),
    "sv": _Grammar("inte ingen inga aldrig utan", "bara eller men och", may_follow=True),
    "uk": _Grammar("не немає без ніколи", "або але тільки"),
}

# English auxiliaries with "n't", as they are written without the apostrophe.
_CONTRACTIONS = (
    "aint arent cannot cant couldnt didnt doesnt dont hadnt hasnt havent isnt mustnt neednt "
    "shouldnt wasnt werent wont wouldnt"
)

_DETERMINERS = ("a", "an", "her", "his", "my", "our", "the", "their", "your")

# In French, "ne" comes before the verb, and the negator after it.
FRENCH_NE = "ne"

# These negate only after "ne". Elsewhere each is a function word.
_FRENCH_AFTER_NE = {word: Word(Kind.FUNCTION, word, word, word) for word in ("plus", "rien")}

# A negation reaches past at most this many words.
_MOST_SKIPPED = 3
_SKIPPED_KINDS = (Kind.FUNCTION, Kind.FILLER, Kind.NEGATOR, Kind.GAP)


class Negation:
    """The rules of negation of the languages `codes`.

    `function_words` has each language's. Where one language's negator is a function word of an
    earlier one, as "no" is in Portuguese, the earlier one's rule holds.
    """

    def __init__(self, codes: tuple[str, ...], function_words: dict[str, set[str]]) -> None:
        self._grammar_of: dict[str, _Grammar] = {}  # for each negator
        self._contractions = frozenset(_CONTRACTIONS.split() if "en" in codes else ())
        self._barriers: set[str] = set()
        self._intensifiers: set[str] = set()
        self._is_french = "fr" in codes
        taken: set[str] = set()
        for code in codes:
            if grammar := _GRAMMARS.get(code):
                for negator in set(grammar.negators.split()) - taken:
                    self._grammar_of.setdefault(negator, grammar)
                self._barriers.update(grammar.barriers.split())
                self._intensifiers.update(grammar.intensifiers.split())
            taken |= function_words[code]
        if self._is_french:
            self._grammar_of |= dict.fromkeys(_FRENCH_AFTER_NE, _GRAMMARS["fr"])
        self._function_words = taken
        self._negated = Cache(_negate)

    @property
    def negators(self) -> set[str]:
        """The lemmas of the words that negate."""
        return set(self._grammar_of)

    def read(self, lower: str, case: str) -> Word | None:
        """Return the negator that is written so, or None if it is none."""
        is_contraction = lower in self._contractions or lower.endswith("n't")
        lemma = "not" if is_contraction and self._contractions else lower
        grammar = self._grammar_of.get(lemma)
        if grammar is None:
            return None
        key = grammar.negators.partition(" ")[0]
        return Word(Kind.NEGATOR, lower, lemma, key, (lemma,), case, needs_context=True)

    def attach(self, words: list[Word], position: int) -> list[int]:
        """Join the negator at this position to its word, in place, if it has one.

        Return the other positions that changed, with that of the word first.
        """
        negator = words[position]
        if negator.kind != Kind.NEGATOR:  # An earlier negator has taken it in.
            return []
        follows_ne = self._is_french and _follows_ne(words, position)
        if self._is_french and negator.lemma in _FRENCH_AFTER_NE and not follows_ne:
            words[position] = _FRENCH_AFTER_NE[negator.lemma]
            return []

        is_question = self._opens_question(words, position)
        if is_question and _is_at(words, position + 1, _DETERMINERS):
            return []  # In "Why isn't my card working?", it is not the card that is negated.
        if follows_ne and words[position - 1].kind == Kind.CONTENT:
            target: int | None = position - 1
        else:
            target = self._find_target(words, position, step=1)
        if target is None and self._grammar_of[negator.lemma].may_follow:
            target = self._find_target(words, position, step=-1)
        if target is None:
            return []
        between = [] if is_question else words[position + 1 : target]
        skipped = " ".join([word.written for word in between if word.key])
        words[target] = self._negated[negator, skipped, words[target], target < position]
        words[position] = GAP
        changed = [target]
        for other in range(position + 1, target):
            if words[other].kind == Kind.NEGATOR:  # as in Spanish "nunca jamás llegó"
                words[other] = GAP
                changed.append(other)
        return changed

    def _opens_question(self, words: list[Word], position: int) -> bool:
        """Return whether this is an English contraction that comes before its subject."""
        negator = words[position]
        if negator.written == negator.lemma:
            return False
        is_first = position == 0 or words[position - 1].kind in (Kind.COMMA, Kind.STOP)
        return is_first or words[position - 1].written == "why"

    def _find_target(self, words: list[Word], position: int, step: int) -> int | None:
        """Return the position of the nearest word on one side that can be negated, or None."""
        for distance in range(1, _MOST_SKIPPED + 2):
            target = position + step * distance
            if not 0 <= target < len(words):
                break
            word = words[target]
            if word.written in self._barriers:
                break
            if not self._is_skipped(word):
                is_negated = bool(word.parts) and word.parts[0].kind == Kind.NEGATOR
                can_be_negated = word.kind in (Kind.CONTENT, Kind.LIGHT) and not is_negated
                return target if can_be_negated else None
        return None

    def _is_skipped(self, word: Word) -> bool:
        if word.kind in _SKIPPED_KINDS:
            return True
        if word.kind == Kind.IGNORED and word.written in self._function_words:
            return True
        return word.written in self._intensifiers and not word.is_kept


def _is_at(words: list[Word], position: int, written: tuple[str, ...]) -> bool:
    return position < len(words) and words[position].written in written


def _follows_ne(words: list[Word], position: int) -> bool:
    """Return whether French "ne" stands shortly before this position, in the same clause."""
    for word in reversed(words[max(position - _MOST_SKIPPED - 1, 0) : position]):
        if word.kind in (Kind.COMMA, Kind.STOP):
            break
        if word.lemma == FRENCH_NE:
            return True
    return False


def _negate(negation: tuple[Word, str, Word, bool]) -> Word:
    """Return one word for a negator, the words after it, its word, and whether that came first."""
    negator, skipped, word, follows = negation
    written = " ".join(filter(None, [negator.lemma, skipped, word.written]))
    if follows:
        written = f"{word.written} {negator.lemma}"
    lemma = f"{negator.lemma} {word.written if word.is_name else word.lemma}"
    key = f"{negator.key}_{word.key}"
    return Word(Kind.CONTENT, written, lemma, key, (lemma,), Case.LOWER, parts=(negator, word))
