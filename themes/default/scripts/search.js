const searchBox = document.querySelector(".search");
if (searchBox) {
  enablePicker(searchBox, "search", (graph) => [...graph.files, ...graph.places], (entry) => location.assign(fromRoot(entry.page)));
  document.addEventListener("keydown", (event) => {
    if (event.key !== "/" || hasModifier(event) || event.target.closest("input, textarea, dialog")) return;
    event.preventDefault();
    searchBox.querySelector("input").focus();
  });
}
