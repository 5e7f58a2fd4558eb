// The card that compares two groups. `difference_interval` in Python has the same formula.

// A track reaches at most this many times as far as the largest difference.
const MAX_REACH = 1.6;

const points = (share) => (Math.abs(share) < 0.0005 ? "+0.0" : `${share < 0 ? "−" : "+"}${Math.abs(100 * share).toFixed(1)}`);

// Return a topic's share in the first group less that in the second, with its interval if it has one.
function findDifference(topic, first, second) {
  const [share, below, above] = [groups.share, groups.below, groups.above].map((table) => table[topic.number]);
  const value = share[first] - share[second];
  if (below[first] === null || below[second] === null) return { topic, value, hasInterval: false, isClear: false };
  const low = value - Math.hypot(below[first], above[second]);
  const high = value + Math.hypot(above[first], below[second]);
  return { topic, value, low, high, hasInterval: true, isClear: low > 0 || high < 0 };
}

function makeDifferenceRow({ topic, value, low, high, hasInterval, isClear }, pair, reach) {
  const place = (x) => 50 + 50 * Math.max(Math.min(x / reach, 1), -1);
  const line = hasInterval ? [make("i", { style: `left:${place(low)}%;right:${100 - place(high)}%` })] : [];
  const plot = make("div", {}, ...line, make("b", { style: `left:${place(value)}%` }));
  const interval = hasInterval ? `${points(low)} to ${points(high)}` : "no interval";
  const shares = pair.map((group) => linkToTexts({ topic: topic.number, group }, percent(groups.share[topic.number][group])));
  return make(
    "tr",
    { class: isClear ? "" : "unclear", style: `--hue:${topic.hue}` },
    make("th", { scope: "row" }, topicButton(topic)),
    make("td", { class: "plot", "aria-hidden": true }, plot),
    make("td", {}, make("strong", {}, points(value)), " ", make("small", {}, `(${interval})`)),
    ...shares.map((share) => make("td", { class: "extra" }, share)),
  );
}

function drawComparison() {
  const pair = ["first-group", "second-group"].map((id) => Number(byId(id).value));
  const [first, second] = pair;
  const canCompare = first !== second && pair.every((group) => groups.share[0][group] !== null);
  const differences = canCompare ? topics.map((topic) => findDifference(topic, first, second)) : [];
  differences.sort((a, b) => b.isClear - a.isClear || b.value - a.value);
  const reach = MAX_REACH * Math.max(...differences.map(({ value }) => Math.abs(value)), MIN_FULL_BAR);
  byId("differences").replaceChildren(...differences.map((difference) => makeDifferenceRow(difference, pair, reach)));
  makeOneStop(byId("differences").parentElement);

  const nClear = differences.filter(({ isClear }) => isClear).length;
  let verdict = nClear ? `They clearly differ in ${count(nClear, "topic")}, shown first.` : "They do not clearly differ in any topic.";
  if (!canCompare) verdict = `Choose two different groups that have ${unit}s with a topic.`;
  else if (!differences[0].hasInterval) verdict = "One of them is too small to tell.";
  byId("verdict").textContent = verdict;
}

// Begin with the two largest groups.
function setUpComparison() {
  const largestFirst = [...groups.labels.keys()].sort((a, b) => groups.documents[b] - groups.documents[a]);
  for (const [rank, id] of ["first-group", "second-group"].entries()) {
    fillSelect(byId(id), [...groups.labels.entries()]);
    byId(id).value = largestFirst[rank];
    byId(id).addEventListener("change", drawComparison);
  }
  drawComparison();
}
