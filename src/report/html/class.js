// Opens the dialogs, and sorts and filters the student table. The page is readable without JavaScript.

/**
 * @template {Element} T
 * @param {string} selector
 * @param {new () => T} type
 * @param {ParentNode} [root]
 * @returns {T[]}
 */
function queryAll(selector, type, root = document) {
  const elements = [...root.querySelectorAll(selector)];
  return elements.flatMap((element) => (element instanceof type ? [element] : []));
}

/**
 * Returns the dialog with this `id`. The first call parses its <noscript> content into elements.
 * @param {string} id
 * @returns {HTMLDialogElement | undefined}
 */
function loadDialog(id) {
  const dialog = document.getElementById(id);
  if (!(dialog instanceof HTMLDialogElement)) return undefined;
  const noscript = dialog.querySelector("noscript");
  if (noscript) noscript.outerHTML = noscript.textContent ?? "";
  return dialog;
}

/**
 * Opens the target of `link` above any open dialog, so that closing it restores the focus and scroll position.
 * @param {HTMLAnchorElement} link
 * @param {string} [caseIndex] The index of the case whose failure to expand.
 * @returns {boolean} Whether the target of `link` is a dialog.
 */
function openDialog(link, caseIndex) {
  const dialog = loadDialog(link.hash.slice(1));
  if (!dialog) return false;
  link.focus({ preventScroll: true });
  dialog.close();
  dialog.showModal();
  dialog.scrollTop = 0;
  if (caseIndex === undefined) return true;
  const [failure] = queryAll(`.failure[data-case="${caseIndex}"]`, HTMLDetailsElement, dialog);
  if (failure) {
    failure.open = true;
    addFigure(failure);
  }
  const focusTarget = failure?.firstElementChild ?? dialog.querySelector(".unexplained");
  if (focusTarget instanceof HTMLElement) {
    focusTarget.focus({ preventScroll: true });
    focusTarget.scrollIntoView();
  }
  return true;
}

/**
 * Copies the case's figure into `failure`. The document stores each figure once, in the case's dialog.
 * @param {HTMLDetailsElement} failure
 */
function addFigure(failure) {
  const figure = loadDialog(`c${failure.dataset.case}`)?.querySelector(".figure");
  if (figure && !failure.querySelector(".figure")) {
    failure.querySelector(".flex-row")?.prepend(figure.cloneNode(true));
  }
}

/**
 * Returns the index of the failed case under the pointer, in a row's verdict bar.
 * @param {MouseEvent} event
 * @returns {string | undefined}
 */
function getCaseIndexAtPointer({ target, clientX }) {
  if (!(target instanceof SVGPathElement) || target.matches(".AC")) return undefined;
  const svg = target.ownerSVGElement;
  if (!svg) return undefined;
  const { left, width } = svg.getBoundingClientRect();
  return String(Math.floor(((clientX - left) / width) * svg.viewBox.baseVal.width));
}

document.addEventListener("click", (event) => {
  const { target } = event;
  if (!(target instanceof Element)) return;
  // The dialog itself is the target only of a click on its backdrop.
  if (target instanceof HTMLDialogElement) target.close();
  const isSelecting = getSelection()?.type === "Range";
  const row = isSelecting ? null : target.closest(".students tbody tr");
  const link = target.closest("a") ?? row?.querySelector("a");
  const caseIndex = target.closest(".verdict-group")?.getAttribute("data-case") ?? getCaseIndexAtPointer(event);
  if (link && openDialog(link, caseIndex)) event.preventDefault();
});

document.addEventListener(
  "toggle",
  ({ target }) => {
    if (target instanceof HTMLDetailsElement && target.matches(".failure")) addFigure(target);
  },
  true,
);

// Print only the topmost open dialog.
addEventListener("beforeprint", () => {
  const dialogs = queryAll("dialog[open]", HTMLDialogElement);
  for (const dialog of dialogs) {
    dialog.classList.toggle("obscured", dialogs.length > 1 && !dialog.contains(document.activeElement));
  }
});

const [tableControls] = queryAll(".toolbar", HTMLElement);
const [searchInput] = queryAll("input", HTMLInputElement, tableControls);
const [sortSelect] = queryAll("select", HTMLSelectElement, tableControls);
const [tableBody] = queryAll(".students tbody", HTMLElement);
const rows = queryAll("tr", HTMLTableRowElement, tableBody);

/** @type {(row: HTMLTableRowElement) => string} */
const getRowName = (row) => row.cells[0].textContent ?? "";

function updateRows() {
  const query = searchInput.value.trim().toLowerCase();
  const { compare } = new Intl.Collator(undefined, { numeric: true });
  const sortedRows = [...rows];
  if (sortSelect.value === "name") sortedRows.sort((a, b) => compare(getRowName(a), getRowName(b)));
  if (sortSelect.value === "highest") {
    sortedRows.reverse().sort((a, b) => Number(a.matches(".unjudged")) - Number(b.matches(".unjudged")));
  }
  const visibleRows = sortedRows.filter((row) => getRowName(row).toLowerCase().includes(query));
  tableBody.replaceChildren(...visibleRows);
  tableControls.lastElementChild?.replaceChildren(query ? `${visibleRows.length} of ${rows.length}` : "");
}

tableBody.addEventListener("mousemove", (event) => {
  const dialog = document.getElementById(`c${getCaseIndexAtPointer(event)}`);
  const cell = event.target instanceof Element ? event.target.closest(".verdict-cell") : null;
  cell?.setAttribute("title", dialog?.ariaLabel ?? "");
});
tableControls.hidden = false;
tableControls.addEventListener("input", updateRows);
tableBody.addEventListener("keydown", (event) => {
  const links = queryAll("a", HTMLAnchorElement, tableBody);
  const index = links.findIndex((link) => link === event.target);
  const nextIndex = { ArrowDown: index + 1, ArrowUp: index - 1, Home: 0, End: links.length - 1 }[event.key];
  if (nextIndex === undefined) return;
  links[nextIndex]?.focus();
  event.preventDefault();
});
