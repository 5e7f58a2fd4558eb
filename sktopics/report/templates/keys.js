// The keyboard. An element with `data-list` is one stop of Tab, and the arrow keys move within it.
const LIST_ITEM = "a[href], button, [role='button']";
const KEY_STEPS = { ArrowDown: 1, ArrowRight: 1, ArrowUp: -1, ArrowLeft: -1 };

const itemsOf = (list) => [...list.querySelectorAll(LIST_ITEM)].filter((item) => !item.hidden);

// Let Tab reach only one item of a list: `stop`, or else the current topic's, or the first.
function makeOneStop(list, stop) {
  const items = itemsOf(list);
  stop ??= items.find((item) => item.getAttribute("aria-current") === "true") ?? items[0];
  for (const item of items) item.setAttribute("tabindex", item === stop ? 0 : -1);
}

function fillList(list, nodes) {
  list.replaceChildren(...nodes);
  makeOneStop(list);
}

// Return the item that a key leads to from another, if any. In a table, up and down keep the column.
function findNextItem(list, item, key) {
  const items = itemsOf(list);
  if (key === "Home") return items[0];
  if (key === "End") return items.at(-1);
  const cell = item.closest("td, th");
  if (cell && (key === "ArrowDown" || key === "ArrowUp")) {
    const row = list.rows[cell.parentElement.rowIndex + KEY_STEPS[key]];
    return row?.cells[cell.cellIndex]?.querySelector(LIST_ITEM);
  }
  return items[items.indexOf(item) + KEY_STEPS[key]];
}

function setUpKeys() {
  for (const list of document.querySelectorAll("[data-list]")) {
    makeOneStop(list);
    list.addEventListener("focusin", (event) => {
      if (event.target.matches(LIST_ITEM)) makeOneStop(list, event.target);
    });
    list.addEventListener("keydown", (event) => {
      const isModified = event.altKey || event.ctrlKey || event.metaKey;  // Alt and left goes back.
      const next = !isModified && findNextItem(list, event.target, event.key);
      if (next) {
        event.preventDefault();
        next.focus();
      }
    });
  }
}
