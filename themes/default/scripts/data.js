// Where the site is, and loading its data. Browsers refuse `fetch` from file://, so data comes as scripts.
const siteRoot = new URL("..", document.currentScript.src);
const inDoxygenPage = !document.documentElement.hasAttribute("data-root");

function fromRoot(path) {
  return new URL(path, siteRoot).href;
}

const failedLoads = [];
const failure = element("p", { class: "im-failure", role: "alert", lang: "en" },
  "The include graph could not be loaded. ", button({ click: retryLoads }, "Try again"));

const loadingNotice = element("p", { class: "im-loading", role: "status", lang: "en" }, "Loading…");
let loadsUnderWay = 0;

function countLoads(change) {
  loadsUnderWay += change;
  if (loadsUnderWay && !loadingNotice.isConnected) noticePlace().append(loadingNotice);
  // One load may follow another at once, and the notice should not blink between them.
  setTimeout(() => loadsUnderWay || loadingNotice.remove());
}

function noticePlace() {
  return document.querySelector("dialog[open]") ?? document.body;
}

function retryLoads() {
  failure.remove();
  for (const attempt of failedLoads.splice(0)) attempt();
}

// Never rejects: a failure is shown, and whatever waits for the data goes on after a retry.
function loadData(path) {
  return new Promise(function attempt(resolve) {
    function error() {
      failedLoads.push(() => attempt(resolve));
      noticePlace().append(failure);
    }
    const script = element("script", { src: fromRoot(path), error, load: () => (script.includemapData ? resolve(script.includemapData) : error()) });
    for (const end of ["load", "error"]) script.addEventListener(end, () => countLoads(-1));
    countLoads(1);
    document.head.append(script);
  });
}

// Pages do not hold the data's version, or each would change with any include. A tiny file that no cache has tells it.
let graphLoading;
function loadGraph() {
  retryLoads();
  graphLoading ??= loadData(`assets/data-version.js?t=${Date.now()}`)
    .then((version) => loadData(`assets/data.js?v=${version}`))
    .then(unpackGraph);
  return graphLoading;
}
