// Keeps a page live. The server draws everything; a part's elements replace those of the same id.
// The note, the search box and the dialogs are in no part, so a refresh never touches them.

const ANSWER_MS = 8000;
const byId = (id) => document.getElementById(id);
const drawn = new Map();
let heardAt = new Date();

// A region stays as it is while someone presses, selects or chooses in it, but not for long.
let touched = { target: null, until: 0 };
const hold = (target, ms) => (touched = { target, until: performance.now() + ms });
const isHeld = (region) => performance.now() < touched.until && region.contains(touched.target);
addEventListener("pointerdown", ({ target }) => hold(target, target.matches("select") ? 30000 : 5000));
addEventListener("click", ({ target }) => target.matches("select") || hold(target, getSelection().isCollapsed ? 0 : 5000));

let markedFault;
function markNewFault() {
  const fault = document.querySelector("[data-fault]")?.dataset.fault;
  const choice = [...document.getElementsByName("marks")].find(({ value }) => value === fault);
  if (choice && fault !== markedFault) choice.checked = true;
  markedFault = fault;
}

function place(html) {
  for (const fresh of new DOMParser().parseFromString(html, "text/html").body.children) {
    const region = byId(fresh.id);
    if (drawn.get(fresh.id) === fresh.innerHTML || isHeld(region)) continue;
    drawn.set(fresh.id, fresh.innerHTML);
    const focused = region.contains(document.activeElement) && document.activeElement.id;
    region.replaceChildren(...fresh.childNodes);
    if (focused) byId(focused)?.focus({ preventScroll: true });
  }
  markNewFault();
}

// Credentials in the page's address would make fetch refuse a relative one.
const addressOf = (path) => new URL(path + location.search, location.origin + location.pathname);

function follow(name, everyS, isPulse) {
  let timer, turn = 0;
  async function refresh() {
    clearTimeout(timer);
    const mine = ++turn;
    let html = null;
    try {
      const signal = AbortSignal.timeout(isPulse ? ANSWER_MS : 4 * ANSWER_MS);
      const answer = await fetch(addressOf(`parts/${name}`), { signal });
      if (answer.ok) html = await answer.text();
    } catch {
      // Shown below.
    }
    if (mine !== turn) return;
    if (!document.hidden) timer = setTimeout(refresh, 1000 * everyS);
    if (html !== null) place(html);
    for (const region of document.querySelectorAll(`[data-part=${name}]`)) region.classList.toggle("stale", html === null);
    if (!isPulse) return;
    if (html !== null) heardAt = new Date();
    byId("lost").hidden = html !== null;
    byId("lost").querySelector("time").textContent = heardAt.toLocaleString();
  }
  return refresh;
}

const parts = document.body.dataset.parts.split(" ").filter(Boolean)
  .map((part, index) => follow(...part.split(":"), index === 0));
const refreshAll = () => parts.forEach((refresh) => refresh());
document.addEventListener("visibilitychange", () => document.hidden || refreshAll());
refreshAll();

let typing;
function followQuery(target) {
  if (!("query" in target.dataset)) return;
  hold(null, 0);
  clearTimeout(typing);
  const address = new URL(location);
  if (target.value) address.searchParams.set(target.name, target.value);
  else address.searchParams.delete(target.name);
  address.searchParams.delete("page");
  history.replaceState(null, "", `?${address.searchParams}`);
  typing = setTimeout(refreshAll, 150);
}
addEventListener("input", ({ target }) => target.type === "search" && followQuery(target));
addEventListener("change", ({ target }) => target.type !== "search" && followQuery(target));

function ask(dialog) {
  if (!dialog) return {};
  dialog.returnValue = "";
  dialog.showModal();
  const answers = () => Object.fromEntries(new FormData(dialog.querySelector("form")));
  return new Promise((done) => (dialog.onclose = () => done(dialog.returnValue && answers())));
}

async function act(action) {
  const answers = await ask(byId(`ask-${action}`));
  if (!answers) return;
  const note = byId("note").value;
  const outcome = byId("outcome");
  outcome.textContent = "Saving…";
  try {
    const answer = await fetch(addressOf("act"), { method: "POST", body: JSON.stringify({ action, note, ...answers }) });
    outcome.textContent = answer.ok ? "Saved in the history." : `Not saved: ${await answer.text()}`;
    if (answer.ok && byId("note").value === note) byId("note").value = "";
  } catch {
    outcome.textContent = "Not saved: the monitor does not answer.";
  }
  refreshAll();
}

const player = document.body.appendChild(new Audio());
addEventListener("click", ({ target }) => {
  if (target.dataset.action) act(target.dataset.action);
  if (target.dataset.sound) {
    player.src = `${target.dataset.sound}&at=${Date.now()}`; // a browser replays what it knows
    player.play().catch((error) => error.name === "AbortError" || alert("The frame cannot be played."));
  }
});
