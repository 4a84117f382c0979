// Shows one of a file's two pictures at a time. The address names the one shown.
function enableTabs(pictures) {
  const panels = [...pictures.children];
  const tabs = panels.map((panel, index) => {
    panel.setAttribute("role", "tabpanel");
    panel.setAttribute("aria-labelledby", `im-tab-${index}`);
    const attributes = { role: "tab", id: `im-tab-${index}`, "aria-controls": panel.id, click: () => choose(index) };
    return button(attributes, panel.querySelector("h2").textContent);
  });

  function show(shown) {
    panels.forEach((panel, index) => {
      panel.classList.toggle("inactive", index !== shown);
      tabs[index].setAttribute("aria-selected", index === shown);
    });
  }

  function choose(index) {
    show(index);
    history.replaceState(null, "", `#${panels[index].id}`);
  }

  function keydown(event) {
    if (event.key !== "ArrowLeft" && event.key !== "ArrowRight") return;
    const other = (tabs.indexOf(event.target) + 1) % tabs.length;
    tabs[other].focus();
    choose(other);
  }

  const named = () => panels.findIndex((panel) => location.hash === `#${panel.id}`);
  pictures.prepend(element("div", { class: "tabs", role: "tablist", "aria-label": "Direction", keydown }, tabs));
  show(Math.max(0, named()));
  addEventListener("hashchange", () => named() >= 0 && show(named()));
}

document.querySelectorAll(".pictures").forEach(enableTabs);
