// Search matches whole words, in any letter case, with or without accents, in any of their forms.
const TOKEN = /[\p{L}\p{N}\p{M}_]+/gu;
const UNSPACED = /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Hangul}\p{sc=Thai}\p{sc=Lao}\p{sc=Khmer}\p{sc=Myanmar}]/u;
const fold = (text) => text.normalize("NFKD").replace(/[\u0300-\u036f]/g, "").toLowerCase();
const tokens = (text) => text.match(TOKEN) ?? [];
// English endings. The corpus's own spellings of the model's words cover the rest.
const ENDINGS = [
  [/(..[^s])s$/, "$1"], [/(..)ie[sd]$/, "$1y"], [/(..(?:[sxzo]|ch|sh))es$/, "$1"],
  [/(.[aeiou].*)(?:ing|ed)$/, "$1e"], [/(.[aeiou]([bdgmnprt]))\2(?:ing|ed)$/, "$1"],
  [/^(.*[aeiou].*[aeiou].+|.*[aeiou](?:[^aeiou]{2,}|[wxy]))(?:ing|ed)$/, "$1"],
];
const knownForms = new Map();

function formsOf(token) {
  if (!knownForms.has(token)) {
    const plain = fold(token);
    const stems = plain.length > 40 ? [] : ENDINGS.map(([ending, stem]) => plain.replace(ending, stem));
    knownForms.set(token, new Set([plain, ...stems, ...(lemmas.get(plain) ?? [])]));
  }
  return knownForms.get(token);
}

const lemmas = new Map();
for (const [token, word] of spellings) lemmas.set(fold(token), [...(lemmas.get(fold(token)) ?? []), fold(word)]);

// How well a topic answers one term, and where. Its name and its own words count for most.
function answer(topic, fits) {
  const rank = topic.words.findIndex((word) => tokens(word).some(fits));
  if (topic.named && tokens(topic.name).some(fits)) return { score: 300, place: "its name", text: "" };
  if (rank >= 0) return { score: 100 + 1 / (1 + rank), place: "its words: ", text: topic.words[rank] };
  const quoted = topic.examples.map(({ id, pieces }) => `${id} ${pieces.join("")}`).filter((text) => tokens(text).some(fits));
  if (!quoted.length) return null;
  const around = tokens(quoted[0]);
  const first = around.findIndex(fits);
  const text = around.slice(Math.max(first - 1, 0), first + 5).join(" ");
  return { score: quoted.length, place: `${count(quoted.length, "excerpt")}: `, text };
}

// Return a test of a token for each term. One that is no word on the page may be half typed.
function parseQuery(query) {
  return tokens(query.replace(/['’]s\b/gi, "")).map((term) => {
    const [plain, forms] = [fold(term), [...formsOf(term)]];
    if (UNSPACED.test(term)) return (token) => fold(token).includes(plain);
    const whole = (token) => forms.some((form) => formsOf(token).has(form));
    return topics.some((topic) => answer(topic, whole)) ? whole : (token) => fold(token).startsWith(plain);
  });
}

// Return the text as nodes, with a mark around each token that passes one of the tests.
function marked(text, tests) {
  const nodes = [];
  let done = 0;
  for (const { 0: token, index } of tests.length ? text.matchAll(TOKEN) : []) {
    if (!tests.some((fits) => fits(token))) continue;
    nodes.push(text.slice(done, index), make("mark", { class: "found" }, token));
    done = index + token.length;
  }
  return [...nodes, text.slice(done)];
}
