const rows = [...document.querySelectorAll("#robots tbody tr")];
const words = new Intl.Collator("en", { numeric: true });

for (const button of document.querySelectorAll("#robots th button")) {
  button.onclick = () => {
    const column = button.parentElement.cellIndex;
    const isText = column < 2;
    const header = button.parentElement;
    const ascending = header.ariaSort ? header.ariaSort === "descending" : isText;
    for (const other of header.parentElement.children) other.ariaSort = null;
    header.ariaSort = ascending ? "ascending" : "descending";
    const sign = ascending ? 1 : -1;
    // Robots without a figure go last either way.
    const figure = (row) => sign * Number(row.cells[column]?.dataset.value ?? sign * Number.MAX_VALUE);
    const text = (row) => row.cells[column].textContent;
    rows.sort((a, b) => (isText ? sign * words.compare(text(a), text(b)) : figure(a) - figure(b)));
    rows[0].parentElement.append(...rows);
  };
}

const sectionAt = (hash) => document.getElementById(decodeURIComponent(hash.slice(1)));
const sectionOf = (row) => sectionAt(row.querySelector("a").hash);

function reveal(section) {
  if (!section) return;
  Object.assign(section, { open: true, hidden: false });
  section.scrollIntoView();
}

for (const row of rows) row.querySelector("a").onclick = () => reveal(sectionOf(row));
window.onhashchange = () => reveal(sectionAt(location.hash));
window.onhashchange();

document.getElementById("filter")?.addEventListener("input", ({ target }) => {
  const wanted = target.value.trim().toLowerCase();
  for (const row of rows) {
    const matches = [0, 1].some((column) => row.cells[column].textContent.toLowerCase().includes(wanted));
    row.hidden = sectionOf(row).hidden = !matches;
  }
});
