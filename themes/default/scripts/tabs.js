// Shows one direction of a file at a time: its picture and, above that, its walk. The address names what is shown.
function enableTabs(pictures) {
  const panels = [...pictures.children];
  const narrow = matchMedia("(max-width: 860px)");
  const tabs = panels.map((panel, index) => {
    panel.setAttribute("role", "tabpanel");
    panel.setAttribute("aria-labelledby", `im-tab-${index}`);
    const attributes = { role: "tab", id: `im-tab-${index}`, "aria-controls": panel.id, click: () => choose(panel) };
    return button(attributes, panel.querySelector("h2").textContent);
  });
  const toggle = button({ class: "walk-toggle", title: "Follow includes column by column, to any depth", click: toggleWalk }, "Walk");
  const shownPanel = () => panels.find((panel) => panel.id === address.anchor) ?? panels.find((panel) => panel.querySelector("figure")) ?? panels[0];

  function toggleWalk() {
    changeAddress({ ...WALK_AT_START, anchor: shownPanel().id, walk: walk.isConnected ? undefined : "" }, "pushState");
  }

  // A path has no meaning in the other direction, but Back returns to it.
  function choose(panel) {
    if (panel === shownPanel()) return;
    changeAddress({ ...WALK_AT_START, anchor: panel.id, walk: address.walk && "" }, address.walk ? "pushState" : "replaceState");
  }

  function show() {
    const shown = shownPanel();
    panels.forEach((panel, index) => {
      panel.classList.toggle("inactive", panel !== shown);
      tabs[index].setAttribute("aria-selected", panel === shown);
    });
    aimQuestionBox(shown.id);
    toggle.hidden = narrow.matches || !shown.querySelector("figure");
    const open = toggle.hidden || address.walk !== undefined;
    toggle.setAttribute("aria-expanded", open);
    if (!open) return walk.remove();
    if (walk.parentNode !== shown) {
      shown.querySelector("h2").after(walk);
      walked.direction = undefined; // a moved element forgets how it was scrolled
    }
    return (walking = showWalk(shown.id));
  }

  function keydown(event) {
    if (hasModifier(event) || (event.key !== "ArrowLeft" && event.key !== "ArrowRight")) return;
    const other = (tabs.indexOf(event.target) + 1) % tabs.length;
    tabs[other].focus();
    choose(panels[other]);
  }

  pictures.prepend(element("div", { class: "picture-tools" }, element("div", { class: "tabs", role: "tablist", "aria-label": "Direction", keydown }, tabs), toggle));
  followAddress(show);
  // Paper has a width of its own, which must not open or shut the walk.
  narrow.addEventListener("change", () => matchMedia("print").matches || show());
}

document.querySelectorAll(".pictures").forEach(enableTabs);
