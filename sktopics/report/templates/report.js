// Choosing a topic: by the list, the search, the keyboard or the address.
function select(number) {
  current = topics[number];
  document.querySelector(".explorer").style.setProperty("--hue", current.hue);
  for (const node of document.querySelectorAll("#rows [data-topic], #map [data-topic]")) {
    node.setAttribute("aria-current", Number(node.dataset.topic) === number);
  }
  const scores = ["coherence", "stability"].filter((key) => current[key] !== null);
  byId("name").replaceChildren(badge(current), make("span", {}, ...marked(current.name, terms)));
  byId("facts").textContent = [
    `${percent(current.share)} of the collection${describeInterval(...current.interval)}`,
    `main topic of ${count(current.documents, "document")}`,
    ...scores.map((key) => `${key} ${current[key].toFixed(2)}`),
  ].join(" · ");
  byId("nearest").replaceChildren(
    current.nearest.length ? "Closest:" : "",
    ...current.nearest.map((k) =>
      make("button", { "data-topic": k, title: topics[k].name }, badge(topics[k]), topics[k].name.split(", ")[0])),
  );
  byId("top-words").replaceChildren(...marked(current.words.slice(0, 10).join(", "), terms));
  drawWords();
  drawExamples();
  if (groups) drawGroups();
  if (periods) drawTrend();
  const [list, row] = [byId("rows"), rowOf(current)];
  list.scrollTop = Math.min(row.offsetTop, Math.max(list.scrollTop, row.offsetTop + row.offsetHeight - list.clientHeight));
}

const rowOf = (topic) => document.querySelector(`#rows [data-topic="${topic.number}"]`);
const listed = () => [...byId("rows").children].filter((row) => !row.hidden).map((row) => Number(row.dataset.topic));

// A notebook's frame has no address of its own.
const hasAddress = location.protocol !== "about:";
let isSearching = false;

// Select a topic, and give it a place in the history. One search takes only one place.
function visit(number, bySearch = false) {
  if (hasAddress && location.hash !== `#topic-${number}`) {
    history[bySearch && isSearching ? "replaceState" : "pushState"](null, "", `#topic-${number}`);
    isSearching = bySearch;
  }
  select(number);
}

// Bring the chosen topic into view. The keyboard's focus goes where the eye does.
function reveal(takeFocus) {
  const { top } = byId("heading").getBoundingClientRect();
  const isAway = top < 0 || top > innerHeight / 2;
  if (isAway) byId("heading").scrollIntoView();
  if (isAway || takeFocus) byId("name").focus({ preventScroll: true });
}

function followAddress() {
  const linked = topics[/^#topic-(\d+)$/.exec(location.hash)?.[1]];
  isSearching = false;
  if (linked || !location.hash || !current) select(linked?.number ?? opening);
  if (linked) reveal(false);
}

function arrange() {
  terms = parseQuery(byId("search").value);
  const key = byId("order").value;
  const entries = topics.map((topic) => {
    const answers = terms.map((fits) => answer(topic, fits));
    const found = answers.every(Boolean);
    const row = rowOf(topic);
    const places = found ? [...new Set(answers.map(({ place, text }) => place + text))] : [];
    row.hidden = !found;
    row.querySelector("b").replaceChildren(...marked(topic.name, terms));
    row.querySelector(".label > span").replaceChildren(...marked(topic.rest, terms));
    row.querySelector("em").replaceChildren(...marked(places.length ? `Found in ${places.join("; ")}` : "", terms));
    byId("map").children[topic.number].classList.toggle("dim", !found);
    const score = found ? answers.reduce((sum, { score }) => sum + score, 0) : 0;
    return { row, score, value: key === "number" ? -topic.number : (topic[key] ?? -2) };
  });
  entries.sort((a, b) => b.score - a.score || b.value - a.value);
  byId("rows").append(...entries.map((entry) => entry.row));
  const shown = listed();
  byId("found").textContent = !terms.length ? ""
    : shown.length ? `${shown.length} of ${count(topics.length, "topic")}`
    : "Nothing found among the topics' main words and the excerpts on this page.";
  if (shown.length && terms.length) visit(shown[0], true);
  else select(current.number);
}

function move(step) {
  const shown = listed();
  if (shown.length) visit(shown.at((shown.indexOf(current.number) + step) % shown.length));
}

function choose(event) {
  const link = event.target.closest("a[href^='#']");
  const target = event.target.closest("[data-topic]");
  if (link && !hasAddress) {
    event.preventDefault();
    document.querySelector(link.hash).scrollIntoView();
  } else if (target) {
    const staysInReach = target.closest("#rows, #map");
    event.preventDefault();
    visit(Number(target.dataset.topic));
    reveal(!staysInReach);
  }
}

function backToList() {
  rowOf(current).scrollIntoView({ block: "center" });
  rowOf(current).focus({ preventScroll: true });
}

function showScrolling() {
  for (const scroller of document.querySelectorAll(".scroller")) {
    scroller.previousElementSibling.hidden = scroller.scrollWidth <= scroller.clientWidth + 1;
  }
}

for (const node of document.querySelectorAll(".explorer [hidden]")) node.hidden = false;
document.addEventListener("click", choose);
byId("map").addEventListener("keydown", (event) => ["Enter", " "].includes(event.key) && choose(event));
byId("relevance").addEventListener("input", drawWords);
byId("search").addEventListener("input", arrange);
byId("order").addEventListener("change", arrange);
byId("previous").addEventListener("click", () => move(-1));
byId("next").addEventListener("click", () => move(1));
byId("back").addEventListener("click", backToList);
addEventListener("hashchange", followAddress);
addEventListener("resize", showScrolling);
if (periods) addEventListener("resize", drawTrend);
drawMap();
showScrolling();
// Open on a topic that is both large and clear. The largest is often the leftovers.
const appeal = (topic) => topic.share * Math.max(topic.coherence, 0.01) ** 2;
const opening = listed().slice(0, 8).sort((a, b) => appeal(topics[b]) - appeal(topics[a]))[0];
followAddress();
