// The whole texts that the page holds, and which of them hold a term of a search.
// A text is a string, or a list of pairs of a part and its topic. A *piece* is what has topics: a
// sentence of the latter, or all of the former.
const NO_TOPIC = -1;  // that of a sentence which fits none
const DROPPED = -2;  // that of one which fits only a dropped topic. What is no sentence has a lower number.

const isSampled = Boolean(library) && library.ids.length < library.total;
const allTexts = library ? [...library.ids.keys()] : [];

let wordIndex = null;
const libraryMatches = new WeakMap();

// Return each piece's text and topics, and the pieces that hold each token. It is made on first use.
function getWordIndex() {
  if (wordIndex) return wordIndex;
  wordIndex = { texts: [], topics: [], holders: new Map() };
  for (const number of allTexts) {
    const text = library.texts[number];
    if (typeof text === "string") indexPiece(text, number, library.topics[number]);
    else for (const [part, topic] of text) indexPiece(part, number, topic > NO_TOPIC ? [topic] : []);
    indexPiece(library.ids[number], number, []);
  }
  return wordIndex;
}

function indexPiece(text, number, ownTopics) {
  const { holders } = wordIndex;
  const piece = wordIndex.texts.length;
  wordIndex.texts.push(number);
  wordIndex.topics.push(ownTopics);
  const lower = text.toLowerCase();
  for (const token of lower.includes("-") ? [...tokens(lower), ...compounds(lower)] : tokens(lower)) {
    const pieces = holders.get(token);
    if (!pieces) holders.set(token, [piece]);
    else if (pieces.at(-1) !== piece) pieces.push(piece);
  }
}

// Return the `texts` that hold a term, and its number of pieces: `nPieces` in all, and `byTopic`.
// `outsideSample` has the topics of any texts that hold it but are not on the page.
function findInLibrary(matchesTerm) {
  if (!libraryMatches.has(matchesTerm)) {
    const index = getWordIndex();
    const pieces = new Set();
    for (const [token, holders] of index.holders) {
      if (matchesTerm(token)) holders.forEach((piece) => pieces.add(piece));
    }
    const found = { texts: new Set(), nPieces: pieces.size, byTopic: topics.map(() => 0) };
    for (const piece of pieces) {
      found.texts.add(index.texts[piece]);
      for (const topic of index.topics[piece]) found.byTopic[topic] += 1;
    }
    const rareWords = Object.entries(library?.rareWords ?? {});
    found.outsideSample = new Set(rareWords.filter(([word]) => matchesTerm(word)).flatMap(([, numbers]) => numbers));
    libraryMatches.set(matchesTerm, found);
  }
  return libraryMatches.get(matchesTerm);
}

// Return the numbers of the texts that hold all the terms.
function findTexts(matchers) {
  const holders = matchers.map((matchesTerm) => findInLibrary(matchesTerm).texts);
  return allTexts.filter((number) => holders.every((texts) => texts.has(number)));
}
