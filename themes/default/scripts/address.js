// The reader's place is in the address, as in #included-by&walk=a.h,b.h&why=c.h. Its bare word is the `anchor`.
function parseAddress() {
  const parts = [...new URLSearchParams(location.hash.slice(1).replaceAll("+", "%2B"))];
  return Object.fromEntries(parts.map(([name, value], index) => (index || location.hash.includes(`${name}=`) ? [name, value] : ["anchor", name])));
}

function hashOf({ anchor, ...values }) {
  const escaped = (value) => encodeURI(value).replace(/[&#]/g, encodeURIComponent);
  const pairs = Object.entries(values).filter(([, value]) => value !== undefined).map(([name, value]) => `${name}=${escaped(value)}`);
  const hash = [anchor, ...pairs].filter(Boolean).join("&");
  return hash && `#${hash}`;
}

let address = parseAddress();
const addressFollowers = [];
let settled; // resolves once the page shows the address that it was opened with

function followAddress(follower) {
  addressFollowers.push(follower);
  settled = Promise.all([settled, follower()]);
}

// A value of `undefined` leaves the address. With `pushState`, Back returns to the place before.
function changeAddress(changes, how = "replaceState") {
  address = { ...address, at: undefined, ...changes };
  const hash = hashOf(address);
  if (hash !== location.hash) history[how](null, "", location.pathname + location.search + hash);
  return Promise.all(addressFollowers.map((follower) => follower()));
}

let clickedLink;
document.addEventListener("click", (event) => (clickedLink = event.target.closest("a[href]")));

addEventListener("hashchange", () => {
  const next = parseAddress();
  const jumped = clickedLink?.getAttribute("href").endsWith(location.hash) && next.anchor && !(next.anchor in DIRECTIONS) && Object.keys(next).length === 1;
  clickedLink = undefined;
  // The browser has made the jump to a heading. The reader's place goes back into the address, with the heading as `at`.
  const place = { anchor: address.anchor in DIRECTIONS ? address.anchor : undefined, at: undefined };
  if (jumped && hashOf({ ...address, ...place })) return changeAddress({ ...place, at: next.anchor });
  address = next;
  for (const follower of addressFollowers) follower();
});
