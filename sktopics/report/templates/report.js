// The corpus's text reaches the page only as text nodes and attributes, never as markup.
"use strict";
const byId = (id) => document.getElementById(id);
const { topics, groups, periods } = JSON.parse(byId("data").textContent);
const SVG_TAGS = new Set(["g", "circle", "text", "title", "line", "polygon", "polyline"]);
let current = null;

function make(tag, attributes, ...children) {
  const node = SVG_TAGS.has(tag)
    ? document.createElementNS(byId("map").namespaceURI, tag)
    : document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  node.append(...children);
  return node;
}

const percent = (value, digits = 1) => `${(100 * value).toFixed(digits)}%`;
const count = (n, noun) => `${n.toLocaleString("en")} ${noun}${n === 1 ? "" : "s"}`;
const fold = (text) => text.normalize("NFKD").replace(/[\u0300-\u036f]/g, "").toLowerCase();
const badge = (topic) => make("span", { class: "badge", style: `--hue:${topic.hue}` }, topic.number);
const bar = (kind, from, to, most) =>
  make("i", { class: kind, style: `left:${percent(from / most)};width:${percent((to - from) / most)}` });
const barRow = (label, title, value, ...bars) =>
  make("li", { title }, make("span", {}, label), make("span", { class: "track" }, ...bars), make("span", {}, value));

const describeInterval = (low, high) => (low === null ? "" : ` (${percent(low)} to ${percent(high)})`);

function describeShare(shares, i) {
  const [share, low, high] = ["share", "low", "high"].map((key) => shares[key][current.number][i]);
  return `${shares.labels[i]}: ${percent(share)}${describeInterval(low, high)}, ${count(shares.documents[i], "document")}`;
}

function drawMap() {
  const { width, height } = byId("map").viewBox.baseVal;
  const largest = Math.max(...topics.map((topic) => topic.share));
  for (const topic of topics) {
    const [x, y, cellWidth, cellHeight] = topic.cell.map((v, i) => v * (i % 2 ? height : width));
    const caption = cellWidth > 42 ? 14 : 0;
    const room = Math.min(cellWidth, cellHeight - caption) / 2 - 1.5;
    const font = Math.min(13, Math.max(0.72 * room, 4));
    const radius = Math.max(room * Math.sqrt(topic.share / largest), 0.8 * font);
    const node = make(
      "g",
      {
        "data-topic": topic.number, role: "button", tabindex: 0, style: `--hue:${topic.hue}`,
        transform: `translate(${x} ${y - caption / 2})`,
      },
      make("title", {}, `${topic.number}: ${topic.name} (${percent(topic.share)})`),
      make("circle", { r: radius }),
      make("text", { "font-size": font }, topic.number),
    );
    if (caption) {
      const word = [...topic.name.split(", ")[0]];
      const fits = Math.floor(cellWidth / 6);
      const label = word.length > fits ? `${word.slice(0, fits - 1).join("")}…` : word.join("");
      node.append(make("text", { y: radius + 8, "font-size": 11 }, label));
    }
    byId("map").append(node);
  }
}

function drawWords() {
  const step = Number(byId("relevance").value);
  const { words, probability, overall, rankings } = current;
  const most = Math.max(...rankings[step].flatMap((i) => [probability[i], overall[i]]));
  byId("weight").value = `λ = ${(step / 10).toFixed(1)}`;
  byId("words").replaceChildren(
    ...rankings[step].map((i) =>
      barRow(
        words[i],
        `${words[i]}: ${(probability[i] / overall[i]).toFixed(1)} times as likely here as overall`,
        percent(probability[i], 2),
        bar("own", 0, probability[i], most),
        bar("overall", 0, overall[i], most),
      ),
    ),
  );
}

function drawExamples() {
  byId("example-card").hidden = !current.examples.length;
  byId("examples").replaceChildren(
    ...current.examples.map(({ id, proportion, pieces }) =>
      make(
        "article",
        {},
        make("p", { class: "note" }, make("span", {}, /^\d+$/.test(id) ? `Document ${id}` : id),
          make("span", {}, `${percent(proportion, 0)} this topic`)),
        make("p", { dir: "auto" }, ...pieces.map((text, i) => (i % 2 ? make("mark", {}, text) : text))),
      ),
    ),
  );
}

function drawGroups() {
  const [share, low, high] = ["share", "low", "high"].map((key) => groups[key][current.number]);
  const most = Math.max(...share, ...high, 0.001);
  const order = [...share.keys()].sort((a, b) => share[b] - share[a]);
  byId("groups").replaceChildren(
    ...order.map((i) =>
      barRow(groups.labels[i], describeShare(groups, i), percent(share[i]),
        bar("own", 0, share[i], most), low[i] === null ? "" : bar("interval", low[i], high[i], most)),
    ),
  );
}

function drawTrend() {
  const [share, low, high] = ["share", "low", "high"].map((key) => periods[key][current.number]);
  const { days, labels } = periods;
  const chart = byId("trend");
  const [width, height, left, right, top, bottom] = [chart.clientWidth || 600, 200, 48, 36, 10, 26];
  // One thin period's wide interval should not flatten the line.
  const needed = Math.max(Math.min(Math.max(...share, ...high), 1.6 * Math.max(...share)), 0.004);
  const step = [0.001, 0.002, 0.005, 0.01, 0.02, 0.05, 0.1, 0.2, 0.25].find((s) => 4 * s >= needed);
  const ticks = Math.ceil(needed / step);
  const span = days.at(-1) - days[0];
  const x = (i) => left + (width - left - right) * (span ? (days[i] - days[0]) / span : 0.5);
  const y = (value) => top + (height - top - bottom) * (1 - Math.min(value / (ticks * step), 1));
  const points = (values) => values.map((value, i) => `${x(i)},${y(value ?? share[i])}`);
  chart.setAttribute("viewBox", `0 0 ${width} ${height}`);
  chart.replaceChildren();
  for (let tick = 0; tick <= ticks; tick++) {
    const level = y(tick * step);
    chart.append(
      make("line", { x1: left, x2: width - right, y1: level, y2: level }),
      make("text", { x: left / 2 - 4, y: level }, percent(tick * step, step < 0.01 ? 1 : 0)),
    );
  }
  chart.append(
    make("polygon", { points: [...points(high), ...points(low).reverse()].join(" ") }),
    make("polyline", { points: points(share).join(" ") }),
  );
  let labelled = -Infinity;
  share.forEach((value, i) => {
    chart.append(make("circle", { cx: x(i), cy: y(value), r: 3.5 }, make("title", {}, describeShare(periods, i))));
    if (x(i) - labelled < 84) return;
    labelled = x(i);
    chart.append(make("text", { x: x(i), y: height - 10 }, labels[i]));
  });
}

function select(number) {
  current = topics[number];
  document.querySelector(".explorer").style.setProperty("--hue", current.hue);
  for (const node of document.querySelectorAll("#rows [data-topic], #map [data-topic]")) {
    node.setAttribute("aria-current", Number(node.dataset.topic) === number);
  }
  const scores = ["coherence", "stability"].filter((key) => current[key] !== null);
  byId("name").replaceChildren(badge(current), current.name);
  byId("facts").textContent = [
    `${percent(current.share)} of the collection${describeInterval(...current.interval)}`,
    `largest topic in ${count(current.documents, "document")}`,
    ...scores.map((key) => `${key} ${current[key].toFixed(2)}`),
  ].join(" · ");
  byId("nearest").replaceChildren(
    current.nearest.length ? "Closest:" : "",
    ...current.nearest.map((k) =>
      make("button", { "data-topic": k, title: topics[k].name }, badge(topics[k]), topics[k].name.split(", ")[0])),
  );
  drawWords();
  drawExamples();
  if (groups) drawGroups();
  if (periods) drawTrend();
  const [list, row] = [byId("rows"), rowOf(current)];
  list.scrollTop = Math.min(row.offsetTop, Math.max(list.scrollTop, row.offsetTop + row.offsetHeight - list.clientHeight));
}

const rowOf = (topic) => document.querySelector(`#rows [data-topic="${topic.number}"]`);
const listed = () => [...byId("rows").children].filter((row) => !row.hidden).map((row) => Number(row.dataset.topic));

// Return how well a topic answers one search term, and why. Its own words count for most.
function match(topic, term) {
  const ranks = [...topic.words.keys()].filter((i) => fold(topic.words[i]).startsWith(term));
  const best = ranks.find((i) => fold(topic.words[i]) === term) ?? ranks[0];
  if (best !== undefined) {
    const isExact = fold(topic.words[best]) === term;
    return { score: (isExact ? 200 : 100) + 1 / (1 + best), reason: `word “${topic.words[best]}”` };
  }
  if (fold(topic.name).includes(term)) return { score: 50, reason: "name" };
  const quoted = topic.examples.filter(({ id, pieces }) => fold(`${id} ${pieces.join("")}`).includes(term));
  return quoted.length ? { score: quoted.length, reason: count(quoted.length, "excerpt") } : null;
}

function arrange() {
  const terms = fold(byId("search").value).split(/[\s,]+/).filter(Boolean);
  const key = byId("order").value;
  const entries = topics.map((topic) => {
    const matches = terms.map((term) => match(topic, term));
    const found = matches.every(Boolean);
    const row = rowOf(topic);
    row.hidden = !found;
    row.querySelector("em").textContent =
      found && terms.length ? `Found in: ${[...new Set(matches.map((m) => m.reason))].join(", ")}` : "";
    byId("map").children[topic.number].classList.toggle("dim", !found);
    const score = found ? matches.reduce((sum, m) => sum + m.score, 0) : 0;
    return { row, score, value: key === "number" ? -topic.number : (topic[key] ?? -2) };
  });
  entries.sort((a, b) => b.score - a.score || b.value - a.value);
  byId("rows").append(...entries.map((entry) => entry.row));
  const shown = listed();
  byId("found").textContent = !terms.length ? ""
    : shown.length ? `${shown.length} of ${count(topics.length, "topic")}`
    : "Nothing found among the topics' main words and the excerpts on this page.";
  if (shown.length && terms.length) select(shown[0]);
}

function move(step) {
  const shown = listed();
  if (shown.length) select(shown.at((shown.indexOf(current.number) + step) % shown.length));
}

function choose(event) {
  const target = event.target.closest("[data-topic]");
  if (!target) return;
  event.preventDefault();
  select(Number(target.dataset.topic));
  const { top } = byId("heading").getBoundingClientRect();
  if (top < 0 || top > innerHeight / 2) byId("heading").scrollIntoView();
}

for (const node of document.querySelectorAll(".explorer [hidden]")) node.hidden = false;
document.addEventListener("click", choose);
byId("map").addEventListener("keydown", (event) => ["Enter", " "].includes(event.key) && choose(event));
byId("relevance").addEventListener("input", drawWords);
byId("search").addEventListener("input", arrange);
byId("order").addEventListener("change", arrange);
byId("previous").addEventListener("click", () => move(-1));
byId("next").addEventListener("click", () => move(1));
byId("back").addEventListener("click", () => rowOf(current).scrollIntoView({ block: "center" }));
if (periods) addEventListener("resize", drawTrend);
drawMap();
// Open on a topic that is both large and clear. The largest is often the leftovers.
const appeal = (topic) => topic.share * Math.max(topic.coherence, 0.01) ** 2;
select(listed().slice(0, 8).sort((a, b) => appeal(topics[b]) - appeal(topics[a]))[0]);
