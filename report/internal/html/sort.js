"use strict";
{
  const words = new Intl.Collator("en", { numeric: true });
  const keyOf = ({ dataset: { key }, textContent }) => key === undefined ? textContent : key === "" ? null : Number(key);
  const compare = (a, b) => typeof a === "number" && typeof b === "number" ? a - b : words.compare(a, b);

  function sortBy(heading) {
    const body = heading.closest("table").tBodies[0];
    const rows = [...body.rows].map(row => ({ row, key: keyOf(row.cells[heading.cellIndex]) }));
    const descending = heading.ariaSort ? heading.ariaSort === "ascending" : heading.matches(".num, .bar");
    rows.sort((a, b) => (a.key === null) - (b.key === null) || (descending ? -1 : 1) * compare(a.key, b.key));
    body.replaceChildren();
    for (const { row } of rows) body.append(row);
    for (const other of heading.parentNode.cells) other.ariaSort = null;
    heading.ariaSort = descending ? "descending" : "ascending";
  }

  for (const heading of document.querySelectorAll("th")) {
    if (heading.closest("table").tBodies[0].rows.length < 2) continue;
    const button = document.createElement("button");
    button.append(...heading.childNodes);
    heading.append(button);
    heading.addEventListener("click", () => sortBy(heading));
  }
}
