// The browser's history. Each entry keeps its place: the topic, the search, the order, how far the
// page and the list were scrolled, and what had the focus. So going back finds it all as it was.

// A notebook's frame has no address of its own.
const hasAddress = location.protocol !== "about:";
// Whether a search made the present entry. One search makes only one.
let isSearching = false;
// An entry cannot hold an element, so it holds its number in this list.
const focusedElements = [];

// Add to the present entry's place, and perhaps change its address.
function replaceEntry(place, address) {
  if (!hasAddress) return;
  try {
    history.replaceState({ ...history.state, ...place }, "", address);
  } catch (error) {
    if (error.name !== "SecurityError") throw error;  // Browsers limit how often this may be done.
  }
}

// Note what the page now shows. This follows every action.
function notePlace() {
  replaceEntry({ topic: current.number, search: byId("search").value, order: byId("order").value });
}

// Note where the reader is, and begin a new entry.
function goTo(address, { isBySearch = false } = {}) {
  if (isBySearch && isSearching) {
    replaceEntry({}, address);
  } else if (hasAddress) {
    const focus = focusedElements.push(document.activeElement) - 1;
    replaceEntry({ scroll: scrollY, listScroll: byId("rows").scrollTop, focus });
    history.pushState({ hasPrevious: true }, "", address);
  }
  isSearching = isBySearch;
}

// Show the place of the present entry or, if it has none yet, what its address names.
function followHistory() {
  const place = history.state ?? {};
  const linked = topics[/^#topic-(\d+)$/.exec(location.hash)?.[1]];
  const isReading = Boolean(library) && location.hash.startsWith(READER_ADDRESS);
  isSearching = false;
  if (!isReading) byId("reader")?.close();

  const search = place.search ?? (current ? byId("search").value : "");
  const order = place.order ?? (current ? byId("order").value : "share");
  const number = (topics[place.topic] ?? linked ?? current)?.number ?? openingTopic;
  const isListStale = !current || search !== byId("search").value || order !== byId("order").value;
  byId("search").value = search;
  byId("order").value = order;
  // Only what differs is drawn again, since that replaces elements which may have had the focus.
  if (isListStale) arrangeList();
  if (isListStale || number !== current.number) select(number);

  if (isReading) {
    openReader(location.hash);
  } else if (place.scroll !== undefined) {
    focusedElements[place.focus]?.focus({ preventScroll: true });
    byId("rows").scrollTop = place.listScroll;
    scrollTo(0, place.scroll);
  } else if (linked && place.topic === undefined) {
    reveal(false);
  }
  notePlace();
}

// When the reader has been closed, leave its entry too.
function leaveReader() {
  if (byId("reader").open || !location.hash.startsWith(READER_ADDRESS)) return;
  if (history.state?.hasPrevious) history.back();
  else replaceEntry({}, `#topic-${current.number}`);
}
