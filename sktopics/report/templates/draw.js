// Drawing: the map, and the words, examples and shares of the chosen topic.
// The corpus's text reaches the page only as text nodes and attributes, never as markup.
const byId = (id) => document.getElementById(id);
const data = JSON.parse(byId("data").textContent);
const { topics, groups, periods, spellings, unit, byMention } = data;
const library = JSON.parse(byId("library").textContent);  // null if the page holds no whole texts
let current = null;  // the chosen topic
let terms = [];  // for each term of the search, a function that tests a token

const SVG_TAGS = new Set(["g", "circle", "text", "title", "line", "polygon", "polyline"]);
// The least share that fills a bar's track, which avoids a division by zero.
const MIN_FULL_BAR = 0.001;

// The map, in its own units. A topic gets a caption only if its cell is wide enough.
const MIN_CAPTIONED_WIDTH = 42;
const CAPTION_HEIGHT = 14;
const CAPTION_CHARACTER_WIDTH = 6;

// The chart of a topic's share over time, in pixels. The width is for a chart that is hidden.
const TREND = { defaultWidth: 600, height: 200, left: 48, right: 36, top: 10, bottom: 26 };
const MIN_LABEL_DISTANCE = 84;
// Its axis ends at most this many times above the largest share, so that one thin period's wide
// interval does not flatten the line.
const MAX_HEADROOM = 1.6;
// The distances between its grid lines to choose from, and the most lines above 0.
const GRID_STEPS = [0.001, 0.002, 0.005, 0.01, 0.02, 0.05, 0.1, 0.2, 0.25];
const MAX_GRID_LINES = 4;

// Return a new HTML or SVG element. Strings among its children become text nodes.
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
const firstWord = (topic) => topic.name.split(", ")[0];
const badge = (topic) => make("span", { class: "badge", style: `--hue:${topic.hue}` }, topic.number);

const topicButton = (topic) => make("button", { "data-topic": topic.number }, badge(topic), make("span", {}, topic.name));
const nameOfText = (id) => (/^\d+(,|$)/.test(id) ? `${unit[0].toUpperCase()}${unit.slice(1)} ${id}` : id);
const addressOf = (filters) => `#read?${new URLSearchParams(filters)}`;

// Return a figure that leads to the texts which pass these filters, if the page holds texts.
function linkToTexts(filters, figure) {
  return library ? make("a", { class: "figure", href: addressOf(filters) }, figure) : figure;
}

// Return a bar between two values, on a track whose full length stands for `full`.
function bar(kind, from, to, full) {
  return make("i", { class: kind, style: `left:${percent(from / full)};width:${percent((to - from) / full)}` });
}

// Return a row of a bar chart: the nodes of its label, a track with its bars, and its value.
function barRow(label, title, value, ...bars) {
  const track = make("span", { class: "track" }, ...bars);
  return make("li", { title }, make("span", {}, ...label), track, make("span", {}, value));
}

// Return a topic's shares and the ends of their intervals, from `groups` or `periods`.
function estimatesIn(table, { number } = current) {
  return { share: table.share[number], low: table.low[number], high: table.high[number] };
}

function describeInterval(low, high) {
  return low === null ? "" : ` (${percent(low)} to ${percent(high)})`;
}

// Return a topic's share of group or period `i` with its interval, or why it has none.
function describeShare(table, i, topic = current) {
  const { share, low, high } = estimatesIn(table, topic);
  if (share[i] !== null) return `${percent(share[i])}${describeInterval(low[i], high[i])}`;
  if (table.no_topic[i]) return `${table.no_topic[i].toLocaleString("en")} with no topic`;
  return "no documents";
}

function tooltip(table, i) {
  const size = table.documents[i] + table.no_topic[i];
  return `${table.labels[i]}: ${describeShare(table, i)}, ${count(size, unit)}`;
}

function drawMap() {
  const largestShare = Math.max(...topics.map((topic) => topic.share)) || 1;
  byId("map").append(...topics.map((topic) => makeMarker(topic, largestShare)));
}

// Return a topic's circle on the map, inside its cell. The area follows the topic's share.
function makeMarker(topic, largestShare) {
  const { width, height } = byId("map").viewBox.baseVal;
  const x = topic.cell[0] * width;
  const y = topic.cell[1] * height;
  const cellWidth = topic.cell[2] * width;
  const cellHeight = topic.cell[3] * height;
  const captionHeight = cellWidth > MIN_CAPTIONED_WIDTH ? CAPTION_HEIGHT : 0;
  const maxRadius = Math.min(cellWidth, cellHeight - captionHeight) / 2 - 1.5;
  const fontSize = Math.min(13, Math.max(0.72 * maxRadius, 4));
  // Even the smallest circle has room for its number.
  const radius = Math.max(maxRadius * Math.sqrt(topic.share / largestShare), 0.8 * fontSize);
  const marker = make(
    "g",
    {
      "data-topic": topic.number,
      role: "button",
      style: `--hue:${topic.hue}`,
      transform: `translate(${x} ${y - captionHeight / 2})`,
    },
    make("title", {}, `${topic.number}: ${topic.name} (${percent(topic.share)})`),
    make("circle", { r: radius }),
    make("text", { "font-size": fontSize }, topic.number),
  );
  if (captionHeight) {
    const caption = shorten(firstWord(topic), Math.floor(cellWidth / CAPTION_CHARACTER_WIDTH));
    marker.append(make("text", { y: radius + 8, "font-size": 11 }, caption));
  }
  return marker;
}

// Return at most `limit` characters of the text, without cutting a surrogate pair.
function shorten(text, limit) {
  const characters = [...text];
  return characters.length > limit ? `${characters.slice(0, limit - 1).join("")}…` : text;
}

function drawWords() {
  const step = Number(byId("relevance").value);
  const { words, own, overall, rankings } = current;
  const full = Math.max(...rankings[step].flatMap((i) => [own[i], overall[i]]), MIN_FULL_BAR);
  byId("weight").value = (step / 10).toFixed(1);
  const rows = rankings[step].map((i) => {
    const title = `${words[i]}: in ${percent(own[i])} of this topic's, and ${percent(overall[i])} of all`;
    const value = percent(own[i], own[i] < 0.095 ? 1 : 0);  // two digits
    const bars = [bar("own", 0, own[i], full), bar("overall", 0, overall[i], full)];
    return barRow(highlight(words[i]), title, linkToTexts({ topic: current.number, search: words[i] }, value), ...bars);
  });
  fillList(byId("words"), rows);
}

function drawExamples() {
  byId("example-card").hidden = !current.examples.length;
  byId("examples").replaceChildren(...current.examples.map(makeExample));
}

// Return a quoted document or sentence. Every second one of its `pieces` is a word of the topic.
function makeExample({ id, proportion, pieces, context }) {
  const heading = [make("span", {}, ...highlight(nameOfText(id))), make("span", {}, `${percent(proportion, 0)} this topic`)];
  const body = pieces.flatMap((text, i) => (i % 2 === 1 ? make("mark", {}, ...highlight(text)) : highlight(text)));
  const article = make("article", {}, make("p", { class: "note" }, ...heading), make("p", { dir: "auto" }, ...body));
  if (context?.some(Boolean)) {
    const [before, after] = context;
    const sentence = make("mark", { class: "sentence" }, pieces.join(""));
    article.append(make("blockquote", { dir: "auto" }, `${before} `, sentence, ` ${after}`));
  }
  return article;
}

function drawGroups() {
  const { share, low, high } = estimatesIn(groups);
  const full = Math.max(...share, ...high, MIN_FULL_BAR);
  const largestFirst = [...share.keys()].sort((a, b) => (share[b] ?? -1) - (share[a] ?? -1));
  const rows = largestFirst.map((i) => {
    const bars = [bar("own", 0, share[i] ?? 0, full)];
    if (low[i] !== null) bars.push(bar("interval", low[i], high[i], full));
    const figure = linkToTexts({ topic: current.number, group: i }, describeShare(groups, i));
    return barRow([groups.labels[i]], tooltip(groups, i), figure, ...bars);
  });
  fillList(byId("groups"), rows);
}

// Return the distance between the trend's grid lines, and the number of them above 0.
function chooseGrid(share, high) {
  const highest = Math.min(Math.max(...share, ...high), MAX_HEADROOM * Math.max(...share));
  const needed = Math.max(highest, MAX_GRID_LINES * GRID_STEPS[0]);
  const step = GRID_STEPS.find((candidate) => MAX_GRID_LINES * candidate >= needed);
  return { step, nLines: Math.ceil(needed / step) };
}

// Return the runs of consecutive periods that have a share. The line breaks between them.
function findRuns(share) {
  const runs = [[]];
  for (const [i, value] of share.entries()) {
    if (value === null) runs.push([]);
    else runs.at(-1).push(i);
  }
  return runs.filter((run) => run.length);
}

// Draw the chosen topic's share over time, as a line with a band and as a list.
function drawTrend() {
  const { share, low, high } = estimatesIn(periods);
  const { labels } = periods;
  const { height, left, right, top, bottom } = TREND;
  const chart = byId("trend");
  const width = chart.clientWidth || TREND.defaultWidth;
  const { step, nLines } = chooseGrid(share, high);
  const x = (i) => left + (width - left - right) * (labels.length > 1 ? i / (labels.length - 1) : 0.5);
  const y = (value) => top + (height - top - bottom) * (1 - Math.min(value / (nLines * step), 1));
  // Where a period has no interval, the band narrows to its share.
  const points = (values, run) => run.map((i) => `${x(i)},${y(values[i] ?? share[i])}`);

  chart.setAttribute("viewBox", `0 0 ${width} ${height}`);
  chart.replaceChildren();
  for (let line = 0; line <= nLines; line++) {
    const level = y(line * step);
    chart.append(
      make("line", { x1: left, x2: width - right, y1: level, y2: level }),
      make("text", { x: left / 2 - 4, y: level }, percent(line * step, step < 0.01 ? 1 : 0)),
    );
  }
  for (const run of findRuns(share)) {
    chart.append(
      make("polygon", { points: [...points(high, run), ...points(low, run).reverse()].join(" ") }),
      make("polyline", { points: points(share, run).join(" ") }),
    );
  }
  let lastLabelX = -Infinity;
  for (const [i, value] of share.entries()) {
    if (value !== null) {
      const dot = make("circle", { cx: x(i), cy: y(value), r: 3.5 }, make("title", {}, tooltip(periods, i)));
      if (library) dot.setAttribute("href", addressOf({ topic: current.number, period: i }));
      chart.append(dot);
    }
    if (x(i) - lastLabelX >= MIN_LABEL_DISTANCE) {
      lastLabelX = x(i);
      chart.append(make("text", { x: x(i), y: height - 10 }, labels[i]));
    }
  }
  const rows = labels.map((label, i) => {
    const figure = linkToTexts({ topic: current.number, period: i }, describeShare(periods, i));
    return make("li", {}, make("span", {}, label), make("span", {}, figure));
  });
  fillList(byId("periods"), rows);
}
