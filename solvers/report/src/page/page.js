"use strict";
// Sorts, filters and pages each table. Only one page of rows is in the document at a time.
for (const container of document.querySelectorAll(".table")) {
  const body = container.querySelector("tbody");
  const pageSize = body.rows.length;
  const hiddenRows = container.querySelector("template")?.content.querySelectorAll("tr") ?? [];
  const collator = new Intl.Collator("en", { numeric: true });
  let rows = [...body.rows, ...hiddenRows];
  let query = "";
  let page = 0;

  const renderPage = () => {
    const matches = query ? rows.filter((row) => row.textContent.toLowerCase().includes(query)) : rows;
    page = Math.max(0, Math.min(page, Math.ceil(matches.length / pageSize) - 1));
    const offset = page * pageSize;
    const visibleRows = matches.slice(offset, offset + pageSize);
    body.replaceChildren(...visibleRows);
    const status = container.querySelector("output");
    if (status) {
      status.value = `${Math.min(offset + 1, matches.length)} to ${offset + visibleRows.length} of ${matches.length}`;
    }
  };

  // In a numeric column, text such as "timeout" sorts after all numbers.
  const sortBy = (heading) => {
    const sign = heading.getAttribute("aria-sort") === "ascending" ? -1 : 1;
    for (const other of heading.parentElement.cells) other.removeAttribute("aria-sort");
    heading.setAttribute("aria-sort", sign > 0 ? "ascending" : "descending");
    const isNumeric = heading.classList.contains("r");
    const sortKeys = rows.map((row) => {
      const text = row.cells[heading.cellIndex].textContent;
      const number = isNumeric ? parseFloat(text) : NaN;
      return { row, text, number: Number.isNaN(number) ? Number.MAX_VALUE : number };
    });
    sortKeys.sort((a, b) => sign * (a.number - b.number || collator.compare(a.text, b.text)));
    rows = sortKeys.map(({ row }) => row);
    page = 0;
    renderPage();
  };

  for (const heading of container.querySelectorAll("th")) {
    heading.addEventListener("click", () => sortBy(heading));
  }
  for (const button of container.querySelectorAll("[data-step]")) {
    button.addEventListener("click", () => {
      page += Number(button.dataset.step);
      renderPage();
    });
  }
  container.querySelector("input")?.addEventListener("input", (event) => {
    query = event.target.value.trim().toLowerCase();
    page = 0;
    renderPage();
  });
}
