// Search matches whole words, in any letter case, with or without accents, in any of their forms.
const TOKEN = /[\p{L}\p{N}\p{M}_]+|\p{Extended_Pictographic}|\p{Regional_Indicator}{2}/gu;
// Words that hyphens join. "Wi-Fi" also matches as "wifi".
const COMPOUND = /(?<![\p{L}\p{N}\p{M}])[\p{L}\p{N}\p{M}]+(?:-[\p{L}\p{N}\p{M}]+)+/gu;
const UNSPACED = /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Hangul}\p{sc=Thai}\p{sc=Lao}\p{sc=Khmer}\p{sc=Myanmar}]/u;

// English endings, and what replaces each. The corpus's own `spellings` cover the rest.
const ENDINGS = [
  [/(..[^s])s$/, "$1"],  // cats
  [/(..)ie[sd]$/, "$1y"],  // cities, tried
  [/(..(?:[sxzo]|ch|sh))es$/, "$1"],  // boxes
  [/(.[aeiou].*)(?:ing|ed)$/, "$1e"],  // baking
  [/(.[aeiou]([bdgmnprt]))\2(?:ing|ed)$/, "$1"],  // running
  [/^(.*[aeiou].*[aeiou].+|.*[aeiou](?:[^aeiou]{2,}|[wxy]))(?:ing|ed)$/, "$1"],  // opened, walked
];
// A longer token is no word, and would make those patterns slow.
const MAX_WORD_LENGTH = 40;

// A match in a topic's name counts for most, then one in its words. Its texts count for their share
// of all the texts that hold the term, and each excerpt for less than any of those.
const NAME_SCORE = 300;
const WORD_SCORE = 100;
const EXCERPT_SCORE = 1e-7;
// The tokens of an excerpt that are shown before and after a match.
const TOKENS_BEFORE = 1;
const TOKENS_AFTER = 4;

// Return the text in lower case and without accents.
const fold = (text) => text.normalize("NFKD").replace(/[\u0300-\u036f]/g, "").toLowerCase();
const tokens = (text) => text.match(TOKEN) ?? [];
const closeUp = (compound) => compound.replaceAll("-", "");
const compounds = (text) => (text.match(COMPOUND) ?? []).map(closeUp);

// For a folded token of the corpus, the model's words that it is a form of.
const lemmas = new Map();
for (const [token, word] of spellings) {
  const earlier = lemmas.get(fold(token)) ?? [];
  lemmas.set(fold(token), [...earlier, fold(word)]);
}
const cachedForms = new Map();

// Return the set of a token's folded forms: itself, its stems and its lemmas.
function formsOf(token) {
  if (!cachedForms.has(token)) {
    const folded = fold(token);
    const endings = folded.length > MAX_WORD_LENGTH ? [] : ENDINGS;
    const stems = endings.map(([ending, stem]) => folded.replace(ending, stem));
    cachedForms.set(token, new Set([folded, ...stems, ...(lemmas.get(folded) ?? [])]));
  }
  return cachedForms.get(token);
}

// Return how well a topic matches one term and where, or null if it does not.
function findInTopic(topic, matchesTerm) {
  const holdsTerm = (text) => tokens(text).some(matchesTerm) || compounds(text).some(matchesTerm);
  if (topic.named && holdsTerm(topic.name)) return { score: NAME_SCORE, place: "its name" };
  const inTexts = findInLibrary(matchesTerm);
  const nHolders = inTexts.byTopic[topic.number];
  const share = nHolders && nHolders / inTexts.nPieces;
  const rank = topic.words.findIndex(holdsTerm);
  if (rank >= 0) return { score: WORD_SCORE + 1 / (1 + rank), place: `its words: ${topic.words[rank]}` };
  if (nHolders) return { score: share, place: count(nHolders, data.pieceName) };
  if (inTexts.outsideSample.has(topic.number)) return { score: EXCERPT_SCORE, place: `${unit}s that are not on this page` };

  const excerpts = topic.examples.map(({ id, pieces }) => `${id} ${pieces.join("")}`).filter(holdsTerm);
  if (!excerpts.length) return null;
  const words = tokens(excerpts[0]);
  const first = words.findIndex((word, n) => matchesTerm(word) || matchesTerm(word + (words[n + 1] ?? "")));
  const context = words.slice(Math.max(first - TOKENS_BEFORE, 0), first + 1 + TOKENS_AFTER);
  return { score: EXCERPT_SCORE * excerpts.length, place: `${count(excerpts.length, "excerpt")}: ${context.join(" ")}` };
}

// Return, for each term of the query, a function that tells whether a token matches it.
function parseQuery(query) {
  const withoutPossessives = query.replace(/['’]s\b/gi, "");
  const asOnThePage = (compound) => (isOnPage(wholeWordMatcher(closeUp(compound))) ? closeUp(compound) : compound);
  return tokens(withoutPossessives.replace(COMPOUND, asOnThePage)).map(makeMatcher);
}

const isOnPage = (matchesTerm) => findInLibrary(matchesTerm).texts.size > 0 || topics.some((topic) => findInTopic(topic, matchesTerm));

function wholeWordMatcher(term) {
  const forms = [...formsOf(term)];
  return (token) => forms.some((form) => formsOf(token).has(form));
}

function makeMatcher(term) {
  const folded = fold(term);
  if (UNSPACED.test(term)) return (token) => fold(token).includes(folded);
  const matchesWholeWord = wholeWordMatcher(term);
  if (isOnPage(matchesWholeWord)) return matchesWholeWord;
  // The term is no word on the page, so it may be half typed.
  return (token) => fold(token).startsWith(folded);
}

// Return the text as nodes, with a mark around each token that matches one of the terms.
function highlight(text, matchers = terms) {
  if (!matchers.length) return [text];
  const nodes = [];
  let end = 0;
  const isFound = (token) => matchers.some((matchesTerm) => matchesTerm(token));
  const foundCompounds = [...text.matchAll(COMPOUND)].filter((match) => isFound(closeUp(match[0])));
  const foundTokens = [...text.matchAll(TOKEN)].filter((match) => isFound(match[0]));
  for (const match of [...foundCompounds, ...foundTokens].sort((a, b) => a.index - b.index)) {
    if (match.index < end) continue;  // It is a part of a compound that has its mark.
    nodes.push(text.slice(end, match.index), make("mark", { class: "found" }, match[0]));
    end = match.index + match[0].length;
  }
  return [...nodes, text.slice(end)];
}
