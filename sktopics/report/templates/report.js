// Choosing a topic: by the list, the search or a click anywhere on the page.

// The page opens on the clearest of so many of the largest topics.
const N_OPENING_CANDIDATES = 8;
// Below any score or change, so that topics without one come last.
const MISSING_SCORE = -2;

const rowOf = (topic) => document.querySelector(`#rows [data-topic="${topic.number}"]`);

// Return the numbers of the topics that the list shows, in its order.
function listedTopics() {
  return [...byId("rows").children].filter((row) => !row.hidden).map((row) => Number(row.dataset.topic));
}

// Make a topic the current one, and draw everything about it.
function select(number) {
  current = topics[number];
  document.querySelector(".explorer").style.setProperty("--hue", current.hue);
  for (const node of document.querySelectorAll("#rows [data-topic], #map [data-topic]")) {
    node.setAttribute("aria-current", Number(node.dataset.topic) === number);
  }
  drawHeading();
  for (const id of ["rows", "map"]) makeOneStop(byId(id));
  drawNearest();
  drawWords();
  drawExamples();
  if (groups) drawGroups();
  if (periods) drawTrend();
  scrollListToCurrent();
}

function describeFacts(topic) {
  const scores = ["coherence", "stability"].filter((key) => topic[key] !== null);
  return [
    `${percent(topic.share)} of the ${byMention ? "texts mention it" : "collection"}${describeInterval(...topic.interval)}`,
    `${byMention ? "that is" : "main topic of"} ${count(topic.documents, unit)}`,
    ...scores.map((key) => `${key} ${topic[key].toFixed(2)}`),
  ].join(" · ");
}

function drawHeading() {
  byId("name").replaceChildren(badge(current), make("span", {}, ...highlight(current.name)));
  byId("top-words").replaceChildren(...highlight(current.words.slice(0, 10).join(", ")));
  byId("facts").textContent = describeFacts(current);
  if (library) {
    byId("read-topic").href = addressOf({ topic: current.number });
    const all = isSampled ? `a sample of its ${unit}s` : `its ${count(current.documents, unit)}`;
    byId("read-topic").textContent = `Read ${all}`;
  }
}

function drawNearest() {
  const buttons = current.nearest.map((number) => {
    const topic = topics[number];
    return make("button", { "data-topic": number, title: topic.name }, badge(topic), firstWord(topic));
  });
  fillList(byId("nearest"), [buttons.length ? "Closest:" : "", ...buttons]);
}

// Scroll the list as little as shows the current topic's row, and leave the page where it is.
function scrollListToCurrent() {
  const list = byId("rows");
  const row = rowOf(current);
  const withRowAtBottom = row.offsetTop + row.offsetHeight - list.clientHeight;
  list.scrollTop = Math.min(row.offsetTop, Math.max(list.scrollTop, withRowAtBottom));
}

// Select a topic, and give it an entry in the history.
function visit(number) {
  goTo(`#topic-${number}`);
  select(number);
  notePlace();
}

// Scroll to the current topic if it is out of view. The focus moves there then, or on request.
function reveal(takeFocus) {
  const { top } = byId("heading").getBoundingClientRect();
  const isOutOfView = top < 0 || top > innerHeight / 2;
  if (isOutOfView) byId("heading").scrollIntoView();
  if (isOutOfView || takeFocus) byId("name").focus({ preventScroll: true });
}

// Hide or show a topic for the search, and mark the matches in its row. Return their total score.
function applySearch(topic) {
  const matches = terms.map((matchesTerm) => findInTopic(topic, matchesTerm));
  const isFound = matches.every(Boolean);
  const found = isFound ? matches : [];
  const places = [...new Set(found.map(({ place }) => place))];
  const row = rowOf(topic);
  row.hidden = !isFound;
  row.querySelector("b").replaceChildren(...highlight(topic.name));
  row.querySelector(".label > span").replaceChildren(...highlight(topic.rest));
  const remark = places.length ? highlight(`Found in ${places.join("; ")}`) : [describeRise(topic)];
  row.querySelector("em").replaceChildren(...remark);
  byId("map").children[topic.number].classList.toggle("dim", !isFound);
  return found.reduce((sum, { score }) => sum + score, 0);
}

// Return the rise by which the list is ordered, in words, or "" for any other order.
function describeRise(topic) {
  const rise = data.rises[byId("order").value]?.[topic.number];
  return rise ? `${rise.estimate} points${rise.is_clear ? "" : ", which may be chance"}` : "";
}

// Return the nodes that say what the search found.
function describeResults(nFound) {
  if (!terms.length) return [];
  const nTexts = findTexts(terms).length;
  const link = linkToTexts({ search: byId("search").value }, count(nTexts, unit));
  const inTexts = nTexts ? [" · ", link, isSampled ? " of the sample" : ""] : [];
  if (nFound || nTexts) return [`${nFound} of ${count(topics.length, "topic")}`, ...inTexts];
  return [`Nothing found among the topics' main words and the ${library ? `${unit}s` : "excerpts"} on this page.`];
}

function sortValue(topic, order) {
  if (order === "number") return -topic.number;
  const value = order in data.rises ? data.rises[order][topic.number]?.value : topic[order];
  return value ?? MISSING_SCORE;
}

// Filter the list by the search. Sort it by the best match, and then in the chosen order.
function arrangeList() {
  terms = parseQuery(byId("search").value);
  const order = byId("order").value;
  const entries = topics.map((topic) => ({ row: rowOf(topic), score: applySearch(topic), value: sortValue(topic, order) }));
  entries.sort((a, b) => b.score - a.score || b.value - a.value);
  byId("rows").append(...entries.map((entry) => entry.row));
  byId("found").replaceChildren(...describeResults(listedTopics().length));
}

// Show the best match of the search as it now stands.
function followSearch() {
  arrangeList();
  const number = (terms.length ? listedTopics()[0] : undefined) ?? current.number;
  goTo(`#topic-${number}`, { isBySearch: true });
  select(number);
  notePlace();
}

function followOrder() {
  arrangeList();
  select(current.number);
  byId("rows").scrollTop = 0;
  notePlace();
}

// Go to the next topic in the list for a step of 1, or the previous for -1, and wrap around.
function move(step) {
  const shown = listedTopics();
  if (shown.length) visit(shown.at((shown.indexOf(current.number) + step) % shown.length));
}

// Follow a click or a key press on a topic, on a figure, or on a link to a part of the page.
function activate(event) {
  const address = event.target.closest("[href^='#']")?.getAttribute("href");
  const target = event.target.closest("[data-topic]");
  if (target) {
    // The list and the map lie beside the topic, so they keep the focus while that is in view.
    const keepsFocus = target.closest("#rows, #map");
    event.preventDefault();
    visit(Number(target.dataset.topic));
    reveal(!keepsFocus);
  } else if (address?.startsWith(READER_ADDRESS)) {
    event.preventDefault();
    goTo(address);
    openReader(address);
    notePlace();
  } else if (address) {
    event.preventDefault();
    goTo(address);
    revealPart(document.querySelector(address));
    notePlace();
  }
}

// Scroll to a part of the page, and let the next press of Tab start from there.
function revealPart(part) {
  part.scrollIntoView();
  part.tabIndex = -1;
  part.focus({ preventScroll: true });
}

function backToList() {
  rowOf(current).scrollIntoView({ block: "center" });
  rowOf(current).focus({ preventScroll: true });
}

// Show the hint above each table that is too wide for the page.
function updateScrollHints() {
  for (const scroller of document.querySelectorAll(".scroller")) {
    scroller.previousElementSibling.hidden = scroller.scrollWidth <= scroller.clientWidth + 1;
  }
}

// Return a topic that is both large and coherent. The largest often holds what fits nowhere else.
function chooseOpeningTopic() {
  const appeal = (number) => topics[number].share * Math.max(topics[number].coherence, 0.01) ** 2;
  const largest = listedTopics().slice(0, N_OPENING_CANDIDATES);
  return largest.sort((a, b) => appeal(b) - appeal(a))[0];
}

// These parts stay hidden in a browser that runs no scripts.
for (const node of document.querySelectorAll(".explorer [hidden], #compare")) node.hidden = false;
document.addEventListener("click", activate);
byId("map").addEventListener("keydown", (event) => {
  if (event.key === "Enter" || event.key === " ") activate(event);
});
byId("relevance").addEventListener("input", drawWords);
byId("search").addEventListener("input", followSearch);
byId("order").addEventListener("change", followOrder);
byId("previous").addEventListener("click", () => move(-1));
byId("next").addEventListener("click", () => move(1));
byId("back").addEventListener("click", backToList);
addEventListener("popstate", followHistory);
addEventListener("resize", updateScrollHints);
if (periods) addEventListener("resize", drawTrend);
drawMap();
updateScrollHints();
if (library) setUpReader();
if (byId("compare")) setUpComparison();
setUpKeys();
setUpPrinting();
const openingTopic = chooseOpeningTopic();
followHistory();
