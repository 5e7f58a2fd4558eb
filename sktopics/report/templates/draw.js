// The corpus's text reaches the page only as text nodes and attributes, never as markup.
const byId = (id) => document.getElementById(id);
const { topics, groups, periods, spellings } = JSON.parse(byId("data").textContent);
const SVG_TAGS = new Set(["g", "circle", "text", "title", "line", "polygon", "polyline"]);
let current = null;
let terms = [];  // of the search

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
const badge = (topic) => make("span", { class: "badge", style: `--hue:${topic.hue}` }, topic.number);
const bar = (kind, from, to, most) =>
  make("i", { class: kind, style: `left:${percent(from / most)};width:${percent((to - from) / most)}` });
const barRow = (label, title, value, ...bars) =>
  make("li", { title }, make("span", {}, ...label), make("span", { class: "track" }, ...bars), make("span", {}, value));

const describeInterval = (low, high) => (low === null ? "" : ` (${percent(low)} to ${percent(high)})`);

function shareAndInterval(shares, i) {
  const [share, low, high] = ["share", "low", "high"].map((key) => shares[key][current.number][i]);
  if (share !== null) return `${percent(share)}${describeInterval(low, high)}`;
  return shares.no_topic[i] ? `${shares.no_topic[i].toLocaleString("en")} with no topic` : "no documents";
}

const describeShare = (shares, i) =>
  `${shares.labels[i]}: ${shareAndInterval(shares, i)}, ${count(shares.documents[i] + shares.no_topic[i], "document")}`;

function drawMap() {
  const { width, height } = byId("map").viewBox.baseVal;
  const largest = Math.max(...topics.map((topic) => topic.share)) || 1;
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
  const { words, own, overall, rankings } = current;
  const most = Math.max(...rankings[step].flatMap((i) => [own[i], overall[i]]), 0.001);
  byId("weight").value = (step / 10).toFixed(1);
  byId("words").replaceChildren(
    ...rankings[step].map((i) =>
      barRow(
        marked(words[i], terms),
        `${words[i]}: in ${percent(own[i])} of this topic's documents, and ${percent(overall[i])} of all`,
        percent(own[i], own[i] < 0.095 ? 1 : 0),
        bar("own", 0, own[i], most),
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
        make("p", { class: "note" }, make("span", {}, ...marked(/^\d+$/.test(id) ? `Document ${id}` : id, terms)),
          make("span", {}, `${percent(proportion, 0)} this topic`)),
        make("p", { dir: "auto" }, ...pieces.flatMap((text, i) =>
          i % 2 ? make("mark", {}, ...marked(text, terms)) : marked(text, terms))),
      ),
    ),
  );
}

function drawGroups() {
  const [share, low, high] = ["share", "low", "high"].map((key) => groups[key][current.number]);
  const most = Math.max(...share, ...high, 0.001);
  const order = [...share.keys()].sort((a, b) => (share[b] ?? -1) - (share[a] ?? -1));
  byId("groups").replaceChildren(
    ...order.map((i) =>
      barRow([groups.labels[i]], describeShare(groups, i), shareAndInterval(groups, i),
        bar("own", 0, share[i] ?? 0, most), low[i] === null ? "" : bar("interval", low[i], high[i], most)),
    ),
  );
}

function drawTrend() {
  const [share, low, high] = ["share", "low", "high"].map((key) => periods[key][current.number]);
  const { labels } = periods;
  const chart = byId("trend");
  const [width, height, left, right, top, bottom] = [chart.clientWidth || 600, 200, 48, 36, 10, 26];
  // One thin period's wide interval should not flatten the line.
  const needed = Math.max(Math.min(Math.max(...share, ...high), 1.6 * Math.max(...share)), 0.004);
  const step = [0.001, 0.002, 0.005, 0.01, 0.02, 0.05, 0.1, 0.2, 0.25].find((s) => 4 * s >= needed);
  const ticks = Math.ceil(needed / step);
  const x = (i) => left + (width - left - right) * (labels.length > 1 ? i / (labels.length - 1) : 0.5);
  const y = (value) => top + (height - top - bottom) * (1 - Math.min(value / (ticks * step), 1));
  const points = (values, run) => run.map((i) => `${x(i)},${y(values[i] ?? share[i])}`);
  chart.setAttribute("viewBox", `0 0 ${width} ${height}`);
  chart.replaceChildren();
  for (let tick = 0; tick <= ticks; tick++) {
    const level = y(tick * step);
    chart.append(
      make("line", { x1: left, x2: width - right, y1: level, y2: level }),
      make("text", { x: left / 2 - 4, y: level }, percent(tick * step, step < 0.01 ? 1 : 0)),
    );
  }
  const runs = [[]];  // A period with no documents leaves a gap.
  share.forEach((value, i) => (value === null ? runs.push([]) : runs.at(-1).push(i)));
  for (const run of runs.filter((run) => run.length)) {
    chart.append(
      make("polygon", { points: [...points(high, run), ...points(low, run).reverse()].join(" ") }),
      make("polyline", { points: points(share, run).join(" ") }),
    );
  }
  let labelled = -Infinity;
  share.forEach((value, i) => {
    if (value !== null) chart.append(make("circle", { cx: x(i), cy: y(value), r: 3.5 }, make("title", {}, describeShare(periods, i))));
    if (x(i) - labelled < 84) return;
    labelled = x(i);
    chart.append(make("text", { x: x(i), y: height - 10 }, labels[i]));
  });
  byId("periods").replaceChildren(
    ...labels.map((label, i) => make("li", {}, make("span", {}, label), make("span", {}, shareAndInterval(periods, i)))),
  );
}

