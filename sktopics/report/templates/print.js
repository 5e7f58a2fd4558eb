// Printing. The screen shows one topic at a time and folds some parts away. Paper needs them all.
const N_PRINTED_WORDS = 15;

let unfoldedForPrint = [];

// Return a topic's share in each group or period, as one paragraph, or nothing if there are none.
function listShares(heading, table, topic) {
  if (!table) return [];
  const shares = table.labels.map((label, i) => `${label}: ${describeShare(table, i, topic)}`);
  return [make("p", { class: "note" }, make("b", {}, `${heading}. `), shares.join("; "))];
}

function makePrintedTopic(topic) {
  return make(
    "section",
    { style: `--hue:${topic.hue}` },
    make("h3", {}, badge(topic), make("span", {}, topic.name)),
    make("p", {}, topic.words.slice(0, N_PRINTED_WORDS).join(", ")),
    make("p", { class: "note" }, describeFacts(topic)),
    ...topic.examples.map(makeExample),
    ...listShares("By group", groups, topic),
    ...listShares("Over time", periods, topic),
  );
}

function prepareForPrint() {
  const largestFirst = [...topics].sort((a, b) => b.share - a.share);
  const searched = terms;
  terms = [];  // The search's marks stay off the paper.
  byId("all-topics").replaceChildren(make("h2", {}, "Each topic"), ...largestFirst.map(makePrintedTopic));
  terms = searched;
  unfoldedForPrint.push(...document.querySelectorAll("details:not([open])"));
  for (const details of unfoldedForPrint) details.open = true;
}

function restoreAfterPrint() {
  byId("all-topics").replaceChildren();
  for (const details of unfoldedForPrint) details.open = false;
  unfoldedForPrint = [];
}

// A browser tells of printing by these events, and its preview of a page's print styles by the query.
function setUpPrinting() {
  addEventListener("beforeprint", prepareForPrint);
  addEventListener("afterprint", restoreAfterPrint);
  const query = matchMedia("print");
  query.addEventListener("change", () => (query.matches ? prepareForPrint() : restoreAfterPrint()));
  if (query.matches) prepareForPrint();
}
