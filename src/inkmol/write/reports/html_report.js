const [searchInput, statusSelect, countOutput] = document.querySelector("search").children;
const rows = Array.from(document.querySelectorAll("[data-status]"), (element) => ({
  element,
  text: element.textContent.toLowerCase(),
}));

function applyFilters() {
  const query = searchInput.value.trim().toLowerCase();
  const status = statusSelect.value;
  for (const { element, text } of rows) {
    const isHidden = !text.includes(query) || !["", element.dataset.status].includes(status);
    if (element.hidden !== isHidden) element.hidden = isHidden;
  }
  for (const details of document.querySelectorAll("details")) {
    details.hidden = !details.querySelector("li:not([hidden])");
    if (details.className === status) details.open = true;
  }
  const count = document.querySelectorAll("article:not([hidden])").length;
  const { noun } = document.documentElement.dataset;
  countOutput.value = query || status ? `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}` : "";
}

searchInput.addEventListener("input", applyFilters);
statusSelect.addEventListener("change", applyFilters);
addEventListener("pageshow", applyFilters); // a browser may restore the controls' values after a reload
