// Elements, numbers and lists. A name only ever enters the page as a text node or an attribute's value.

const ROWS_PER_PAGE = 100;
const counts = new Intl.NumberFormat("en-US");

export const byId = (id) => document.getElementById(id);

export function element(tag, className, ...children) {
  const made = document.createElement(tag);
  if (className) made.className = className;
  made.append(...children);
  return made;
}

export function button(className, onClick, ...children) {
  const made = element("button", className, ...children);
  made.type = "button";
  made.addEventListener("click", onClick);
  return made;
}

export const formatCount = (count) => counts.format(count);
export const counted = (count, noun) => `${formatCount(count)} ${noun}${count === 1 ? "" : "s"}`;

export function formatBytes(bytes) {
  if (bytes < 1024) return `${bytes} B`;
  const power = Math.floor(Math.log2(bytes) / 10);
  return `${(bytes / 1024 ** power).toFixed(1)} ${"KMGTPE"[power - 1]}iB`;
}

export function moveFocus(from, to) {
  if (!to) return;
  from.tabIndex = -1;
  to.tabIndex = 0;
  to.focus();
}

// Makes the buttons in a container one tab stop, with arrow keys to move among them.
export function useArrowKeys(container) {
  container.addEventListener("keydown", (event) => {
    if (event.altKey || event.ctrlKey || event.metaKey) return;
    const buttons = [...container.querySelectorAll("button")];
    const at = buttons.indexOf(event.target);
    const to = {
      ArrowDown: at + 1,
      ArrowRight: at + 1,
      ArrowUp: at - 1,
      ArrowLeft: at - 1,
      Home: 0,
      End: buttons.length - 1,
    }[event.key];
    if (to === undefined || at < 0) return;
    event.preventDefault();
    moveFocus(event.target, buttons[to]);
  });
}

// Only the rows that someone asks for exist, so a list of any length appears at once.
export function pagedList(items, makeRow) {
  const list = element("ul", "");
  useArrowKeys(list);
  const addPage = (start) => {
    const rows = Array.from(items.slice(start, start + ROWS_PER_PAGE), makeRow);
    const left = items.length - start - rows.length;
    if (left > 0) {
      const more = button(
        "row more",
        () => {
          more.parentElement.remove();
          moveFocus(list.querySelector("[tabindex='0']") ?? more, addPage(start + ROWS_PER_PAGE));
        },
        `Show more (${formatCount(left)} left)`,
      );
      rows.push(more);
    }
    for (const row of rows) {
      row.tabIndex = list.firstChild ? -1 : 0;
      list.append(element("li", "", row));
    }
    return rows[0];
  };
  addPage(0);
  return list;
}
