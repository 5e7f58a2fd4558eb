// Choosing a topic: by the list, the search, the keyboard or the address.

// The page opens on the clearest of so many of the largest topics.
const N_OPENING_CANDIDATES = 8;
// Below any coherence or stability, so that topics without a score come last.
const MISSING_SCORE = -2;

// A notebook's frame has no address of its own.
const hasAddress = location.protocol !== "about:";
// Whether a search made the last entry in the browser's history.
let isSearching = false;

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
  drawNearest();
  drawWords();
  drawExamples();
  if (groups) drawGroups();
  if (periods) drawTrend();
  scrollListToCurrent();
}

function drawHeading() {
  const scores = ["coherence", "stability"].filter((key) => current[key] !== null);
  byId("name").replaceChildren(badge(current), make("span", {}, ...highlight(current.name)));
  byId("top-words").replaceChildren(...highlight(current.words.slice(0, 10).join(", ")));
  byId("facts").textContent = [
    `${percent(current.share)} of the ${byMention ? "texts mention it" : "collection"}${describeInterval(...current.interval)}`,
    `${byMention ? "that is" : "main topic of"} ${count(current.documents, unit)}`,
    ...scores.map((key) => `${key} ${current[key].toFixed(2)}`),
  ].join(" · ");
}

function drawNearest() {
  const buttons = current.nearest.map((number) => {
    const topic = topics[number];
    return make("button", { "data-topic": number, title: topic.name }, badge(topic), firstWord(topic));
  });
  byId("nearest").replaceChildren(buttons.length ? "Closest:" : "", ...buttons);
}

// Scroll the list as little as shows the current topic's row, and leave the page where it is.
function scrollListToCurrent() {
  const list = byId("rows");
  const row = rowOf(current);
  const withRowAtBottom = row.offsetTop + row.offsetHeight - list.clientHeight;
  list.scrollTop = Math.min(row.offsetTop, Math.max(list.scrollTop, withRowAtBottom));
}

// Select a topic, and give it an entry in the history. One search makes only one entry.
function visit(number, isBySearch = false) {
  const address = `#topic-${number}`;
  if (hasAddress && location.hash !== address) {
    if (isBySearch && isSearching) history.replaceState(null, "", address);
    else history.pushState(null, "", address);
    isSearching = isBySearch;
  }
  select(number);
}

// Scroll to the current topic if it is out of view. The focus moves there then, or on request.
function reveal(takeFocus) {
  const { top } = byId("heading").getBoundingClientRect();
  const isOutOfView = top < 0 || top > innerHeight / 2;
  if (isOutOfView) byId("heading").scrollIntoView();
  if (isOutOfView || takeFocus) byId("name").focus({ preventScroll: true });
}

// Select the topic that the address names. A link to another part of the page keeps the topic.
function followAddress() {
  const linked = topics[/^#topic-(\d+)$/.exec(location.hash)?.[1]];
  isSearching = false;
  if (linked) {
    select(linked.number);
    reveal(false);
  } else if (!location.hash || !current) {
    select(openingTopic);
  }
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
  row.querySelector("em").replaceChildren(...highlight(places.length ? `Found in ${places.join("; ")}` : ""));
  byId("map").children[topic.number].classList.toggle("dim", !isFound);
  return found.reduce((sum, { score }) => sum + score, 0);
}

function describeResults(nFound) {
  if (!terms.length) return "";
  if (nFound) return `${nFound} of ${count(topics.length, "topic")}`;
  return "Nothing found among the topics' main words and the excerpts on this page.";
}

// Filter the list by the search. Sort it by the best match, and then in the chosen order.
function arrangeList() {
  terms = parseQuery(byId("search").value);
  const key = byId("order").value;
  const entries = topics.map((topic) => ({
    row: rowOf(topic),
    score: applySearch(topic),
    value: key === "number" ? -topic.number : (topic[key] ?? MISSING_SCORE),
  }));
  entries.sort((a, b) => b.score - a.score || b.value - a.value);
  byId("rows").append(...entries.map((entry) => entry.row));
  const shown = listedTopics();
  byId("found").textContent = describeResults(shown.length);
  if (shown.length && terms.length) visit(shown[0], true);
  else select(current.number);
}

// Go to the next topic in the list for a step of 1, or the previous for -1, and wrap around.
function move(step) {
  const shown = listedTopics();
  if (shown.length) visit(shown.at((shown.indexOf(current.number) + step) % shown.length));
}

// Follow a click or a key press on a topic, or on a link within a page that has no address.
function activate(event) {
  const link = event.target.closest("a[href^='#']");
  const target = event.target.closest("[data-topic]");
  if (link && !hasAddress) {
    event.preventDefault();
    document.querySelector(link.hash).scrollIntoView();
  } else if (target) {
    // The list and the map lie beside the topic, so they keep the focus while that is in view.
    const keepsFocus = target.closest("#rows, #map");
    event.preventDefault();
    visit(Number(target.dataset.topic));
    reveal(!keepsFocus);
  }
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
for (const node of document.querySelectorAll(".explorer [hidden]")) node.hidden = false;
document.addEventListener("click", activate);
byId("map").addEventListener("keydown", (event) => {
  if (event.key === "Enter" || event.key === " ") activate(event);
});
byId("relevance").addEventListener("input", drawWords);
byId("search").addEventListener("input", arrangeList);
byId("order").addEventListener("change", arrangeList);
byId("previous").addEventListener("click", () => move(-1));
byId("next").addEventListener("click", () => move(1));
byId("back").addEventListener("click", backToList);
addEventListener("hashchange", followAddress);
addEventListener("resize", updateScrollHints);
if (periods) addEventListener("resize", drawTrend);
drawMap();
updateScrollHints();
const openingTopic = chooseOpeningTopic();
followAddress();
