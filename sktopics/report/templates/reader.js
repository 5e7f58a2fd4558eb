// The reader: pages of whole texts. Its address, such as #read?topic=3&group=1, holds its filters.
//   topic          a number, several with commas, "any", "without" for texts that have no topic, or
//                  "none" for those in which at least a sentence has none
//   with           a second topic that a text must have
//   mention        whether a topic also counts where it is not the main one
//   new            the number of a new subject, or "any" for all that fits no topic, not even a dropped one
//   group, period  places in their lists of labels
//   search, order, page
const READER_ADDRESS = "#read?";
const PAGE_SIZE = 20;
// A text with more characters is folded until the reader asks for all of it.
const MAX_UNFOLDED_LENGTH = 1500;
// These filters come from a figure, and have no control of their own.
const NARROWING_FILTERS = ["with", "new"];

let filters = {};

const chosenTopics = () => (/^[\d,]+$/.test(filters.topic ?? "") ? filters.topic.split(",").map(Number) : []);

function passesTopic(number) {
  const own = ((filters.mention && library.mentions) || library.topics)[number];
  const text = library.texts[number];
  if (filters.with && !own.includes(Number(filters.with))) return false;
  if (!filters.topic) return true;
  if (filters.topic === "any") return own.length > 0;
  if (filters.topic === "without") return own.length === 0;
  if (filters.topic === "none") return own.length === 0 || (Array.isArray(text) && text.some(([, topic]) => topic === NO_TOPIC || topic === DROPPED));
  return chosenTopics().some((topic) => own.includes(topic));
}

function passesFilters(number) {
  const passes = (name, values) => !filters[name] || [values?.[number]].flat().includes(Number(filters[name]));
  const passesNew = filters.new === "any" ? library.newSubjects?.[number].length > 0 : passes("new", library.newSubjects);
  return passes("group", library.groups) && passes("period", library.periods) && passesNew && passesTopic(number);
}

// Return the texts in the chosen order. Those that lack a date or an outcome come last.
function sortTexts(numbers) {
  const isByDate = filters.order === "newest" || filters.order === "oldest";
  const values = isByDate ? library.dates : library.outcomes;
  if (!filters.order || !values) return numbers;
  const sign = filters.order === "newest" || filters.order === "highest" ? -1 : 1;
  const isMissing = (number) => values[number] === null || values[number] === "";
  const compare = (a, b) => (values[a] > values[b]) - (values[a] < values[b]);
  return numbers.sort((a, b) => isMissing(a) - isMissing(b) || sign * compare(a, b));
}

function describeText(number) {
  const outcome = library.outcomes?.[number] ?? null;
  const facts = [
    nameOfText(library.ids[number]),
    library.groupLabels?.[library.groups[number]],
    library.dates?.[number],
    outcome !== null && `${data.outcome}: ${outcome}`,
    library.topics[number].map((topic) => topics[topic].name).join("; ") || "no topic",
  ];
  return facts.filter(Boolean).join(" · ");
}

// Return a text's nodes, with marks on the search's terms and on the chosen topics' sentences.
function markText(text, matchers) {
  if (typeof text === "string") return highlight(text, matchers);
  const marked = filters.new ? [NO_TOPIC] : chosenTopics();
  if (filters.topic === "none") marked.push(NO_TOPIC, DROPPED);
  if (filters.with) marked.push(Number(filters.with));
  return text.flatMap(([part, topic]) => {
    const nodes = highlight(part, matchers);
    if (!marked.includes(topic)) return nodes;
    const { name, hue } = topics[topic] ?? { name: "no topic", hue: 45 };
    return make("mark", { class: "sentence", title: name, style: `--hue:${hue}` }, ...nodes);
  });
}

function makeText(number, matchers) {
  const body = make("p", { dir: "auto" });
  for (const node of markText(library.texts[number], matchers)) body.append(node);
  const article = make("article", {}, make("p", { class: "note" }, describeText(number)), body);
  if (body.textContent.length > MAX_UNFOLDED_LENGTH && !body.querySelector("mark")) {
    const unfold = make("button", {}, "Show all of it");
    body.classList.add("folded");
    unfold.addEventListener("click", () => {
      unfold.textContent = body.classList.toggle("folded") ? "Show all of it" : "Show less";
    });
    article.append(unfold);
  }
  return article;
}

function describeCount(nFound) {
  const found = count(nFound, unit);
  if (!isSampled) return `${found}.`;
  const sizes = [library.ids.length, library.total].map((n) => n.toLocaleString("en"));
  return `${found} in this page's random sample, which has ${sizes[0]} of all ${sizes[1]}.`;
}

// Return what the filters without a control do, in words, or "" if there are none.
function describeNarrowing() {
  if (topics[filters.with]) return `Also about ${topics[filters.with].name}`;
  if (filters.new === "any") return "Fits none of the topics";
  if (data.newSubjects[filters.new]) return `New: ${data.newSubjects[filters.new].words}`;
  return "";
}

function drawReader() {
  const matchers = parseQuery(filters.search ?? "");
  const found = sortTexts(findTexts(matchers).filter(passesFilters));
  const nPages = Math.max(Math.ceil(found.length / PAGE_SIZE), 1);
  const page = Math.min(Math.max(Math.floor(filters.page) || 1, 1), nPages);
  filters.page = page;
  const shown = found.slice((page - 1) * PAGE_SIZE, page * PAGE_SIZE);
  byId("texts").replaceChildren(...shown.map((number) => makeText(number, matchers)));
  byId("reader-count").textContent = describeCount(found.length);
  byId("narrowed").hidden = !describeNarrowing();
  byId("narrowed").textContent = `${describeNarrowing()} ×`;
  byId("page").textContent = `Page ${page} of ${nPages.toLocaleString("en")}`;
  byId("earlier-page").disabled = page === 1;
  byId("later-page").disabled = page === nPages;
  byId("reader").scrollTop = 0;
}

function fillSelect(select, pairs) {
  select?.replaceChildren(...pairs.map(([value, label]) => new Option(label, value)));
}

function fillTopicSelect() {
  const pairs = [["", "All topics"], ...topics.map((topic) => [topic.number, `${topic.number}: ${topic.name}`])];
  pairs.push(["any", "Any topic"], ["without", "No topic"]);
  if (data.pieceName === "sentence") pairs.push(["none", "A sentence with no topic"]);
  if (chosenTopics().length > 1) pairs.push([filters.topic, `Topics ${chosenTopics().join(", ")}`]);
  fillSelect(byId("filters").elements.topic, pairs);
}

function openReader(address) {
  filters = Object.fromEntries(new URLSearchParams(address.slice(READER_ADDRESS.length)));
  if (filters.topic === "none" && data.pieceName !== "sentence") filters.topic = "without";
  fillTopicSelect();
  for (const control of byId("filters").querySelectorAll("[name]")) {
    if (control.type === "checkbox") control.checked = Boolean(filters[control.name]);
    else control.value = filters[control.name] ?? "";
  }
  if (!byId("reader").open) byId("reader").showModal();
  drawReader();
}

// Change some filters, and keep the address in step. An empty value removes its filter.
function changeFilters(changes) {
  const entries = Object.entries({ ...filters, page: "", ...changes });
  filters = Object.fromEntries(entries.filter(([, value]) => value !== ""));
  drawReader();
  replaceEntry({}, addressOf(filters));
}

// Turn the page. At the first or the last, the focus leaves the button that no longer works.
function turnPage(step) {
  changeFilters({ page: filters.page + step });
  const [pressed, other] = (step > 0 ? ["later-page", "earlier-page"] : ["earlier-page", "later-page"]).map(byId);
  if (pressed.disabled) other.focus({ preventScroll: true });
}

function setUpReader() {
  const form = byId("filters");
  const { group, period, order } = form.elements;
  fillSelect(group, [["", "All groups"], ...(library.groupLabels ?? []).entries()]);
  fillSelect(period, [["", "All periods"], ...(periods?.labels ?? []).entries()]);
  const orders = [["", "As in the file"]];
  if (library.dates) orders.push(["newest", "Newest first"], ["oldest", "Oldest first"]);
  if (library.outcomes) orders.push(["lowest", `Lowest ${data.outcome}`], ["highest", `Highest ${data.outcome}`]);
  fillSelect(order, orders);

  form.addEventListener("input", ({ target }) => {
    const isUnchecked = target.type === "checkbox" && !target.checked;
    changeFilters({ [target.name]: isUnchecked ? "" : target.value });
  });
  // A notebook's frame may submit no form, and would complain of Enter.
  form.elements.search.addEventListener("keydown", (event) => event.key === "Enter" && event.preventDefault());
  byId("narrowed").addEventListener("click", () => {
    changeFilters(Object.fromEntries(NARROWING_FILTERS.map((name) => [name, ""])));
  });
  byId("earlier-page").addEventListener("click", () => turnPage(-1));
  byId("later-page").addEventListener("click", () => turnPage(1));
  byId("close-reader").addEventListener("click", () => byId("reader").close());
  byId("reader").addEventListener("close", leaveReader);
}
