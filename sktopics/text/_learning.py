"""Learn a corpus's terms from its tokens: its spellings, then its phrases, then what counts."""

from dataclasses import dataclass

from sktopics._words.reader import WordReader
from sktopics._words.word import Word
from sktopics.text._lexicon import Lexicon, Terms, spelling_of
from sktopics.text._limits import WordLimits
from sktopics.text._phrases import learn_phrases, list_ngrams
from sktopics.text._spellings import (
    find_whole_keys,
    learn_accents,
    learn_joined_phrases,
    learn_names,
)
from sktopics.text._stream import Stream
from sktopics.text._vocabulary import Candidates, Vocabulary

# Phrases are sought in a sample of about so many tokens, since that takes 80 bytes for each.
_MOST_PHRASE_TOKENS = 8_000_000


@dataclass(frozen=True)
class Learner:
    """The settings of one call of `fit` or `partial_fit`."""

    reader: WordReader
    limits: WordLimits
    ngram_range: tuple[int, int]
    learns_phrases: bool
    seeds: list[list[Word]]
    """The tokens of each seed word or phrase."""

    def learn(self, tokens: Stream[Word], earlier: Vocabulary) -> Vocabulary:
        """Return the `earlier` vocabulary, which may be empty, with these documents' terms."""
        least_documents = self.limits.least_documents(tokens.n_documents)
        spellings = learn_names(tokens) | learn_accents(tokens, self.reader)
        spellings = _without_conflicts(spellings, tokens, earlier)
        keys = find_whole_keys(tokens, least_documents) | earlier.forms.keys()
        keys |= {word.key for seed in self.seeds for word in seed}
        lexicon = Lexicon([key for key in keys if " " not in key], spellings)
        terms = lexicon.read(tokens)

        seeds = {lexicon.key_of_term(seed) for seed in self.seeds} - {""}
        shortest, longest = self.ngram_range
        if longest > 1:
            keys |= list_ngrams(terms, self.ngram_range, least_documents)
        else:
            phrases = self._learn_phrases(terms, lexicon, least_documents)
            joined = learn_joined_phrases(tokens, phrases)
            spellings |= _without_conflicts(joined, tokens, earlier)
            keys |= phrases.keys() | seeds

        terms = Lexicon(keys, spellings, are_nested=longest > 1).read(terms.words)
        candidates = Candidates(terms, self.reader, seeds)
        return candidates.add_to(earlier, self.limits, spellings, has_words=shortest == 1)

    def _learn_phrases(
        self, terms: Terms, lexicon: Lexicon, least_documents: float
    ) -> dict[str, float]:
        """Return the key of each phrase, and about how many documents have it."""
        if not self.learns_phrases:
            return {}
        share = min(_MOST_PHRASE_TOKENS / max(len(terms.words.numbers), 1), 1)
        sample = terms if share == 1 else lexicon.read(terms.words.sample(share))
        phrases = learn_phrases(sample, least_documents * share, self.reader)
        return {key: n_documents / share for key, n_documents in phrases.items()}


def _without_conflicts(
    spellings: dict[str, str], tokens: Stream[Word], earlier: Vocabulary
) -> dict[str, str]:
    """Return the earlier spellings, and those of the new ones that take no word from its column."""
    if not earlier.forms:
        return spellings
    settled = {spelling_of(word) for word in tokens.items if word.key in earlier.forms}
    new = {spelling: key for spelling, key in spellings.items() if spelling not in settled}
    return new | earlier.spellings
