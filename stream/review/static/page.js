// Keyboard shortcuts, unsaved notes, lists that refresh themselves, and the login link. Every page works without it.
"use strict";

const REFRESH_MILLISECONDS = 4000;
// Where there is a note to write, a key that leaves the page waits so long to see whether a word is being typed.
const WORD_MILLISECONDS = 400;
const TYPING = "input, textarea, select";

const all = (selector) => [...document.querySelectorAll(selector)];
const rows = () => all("[data-row]");

function take(name) {
  const value = sessionStorage.getItem(name);
  sessionStorage.removeItem(name);
  return JSON.parse(value);
}

// Notes. What is typed stays in this tab until it is saved, and follows the analyst through a correction.

const note = document.querySelector(".verdict textarea");
const joined = (...texts) => [...new Set(texts.map((text) => text?.trim()).filter(Boolean))].join("\n");
const { saving, correcting } = take("sent") ?? {};
if (saving && document.querySelector(".flash.done")) sessionStorage.removeItem(saving);
// The address may also be that of a cluster which this one has just taken over.
for (const former of note ? [correcting, `note ${location.pathname.split("/clusters/")[1]}`] : []) {
  if (!former || former === note.dataset.draft || !sessionStorage.getItem(former)) continue;
  const drafts = [note.dataset.draft, former].map((name) => sessionStorage.getItem(name));
  sessionStorage.setItem(note.dataset.draft, joined(...drafts));
  sessionStorage.removeItem(former);
}
for (const box of all("[data-draft]")) {
  const draft = sessionStorage.getItem(box.dataset.draft);
  if (draft) {
    box.value = box === note ? joined(draft, box.value) : draft;
    box.closest("details")?.setAttribute("open", "");
  }
  box.addEventListener("input", () => sessionStorage.setItem(box.dataset.draft, box.value));
}
document.addEventListener("submit", ({ target: form }) => {
  const saving = form.querySelector("[data-draft]")?.dataset.draft;
  const correcting = form.action.includes("/decide/") && !saving && note?.dataset.draft;
  sessionStorage.setItem("sent", JSON.stringify({ saving, correcting }));
  if (form.matches(".sign-out")) sessionStorage.clear();
});
// A refused form is answered with the cluster's page, which is then given its own address.
const address = document.querySelector("[data-address]")?.dataset.address;
if (address && location.pathname.includes("/decide/")) history.replaceState(null, "", address);

// Keys. One that decides only chooses its button, and Enter presses it. Anything else that is typed goes to the note.

let pending = null;

function step(by) {
  const at = rows().findIndex((row) => row.contains(document.activeElement));
  focusRow(Math.max(0, at + by));
}

function focusRow(at) {
  rows()[Math.min(rows().length - 1, at)]?.querySelector("a.open").focus();
}

function shortcut(key) {
  const control = all("[data-key]").findLast((element) => element.dataset.key === key);
  if (rows().length && (key === "j" || key === "k")) step(key === "j" ? 1 : -1);
  else if (!control) return false;
  else if (control.matches(TYPING)) control.focus(), control.matches("[data-sends]") && control.select();
  else if (control.matches("form button")) control.focus(), (pending = { key, control });
  else if (note) pending = { key, timer: setTimeout(() => ((pending = null), control.click()), WORD_MILLISECONDS) };
  else control.click();
  return true;
}

document.addEventListener("keydown", (event) => {
  const { key, target } = event;
  if (event.ctrlKey || event.metaKey || event.altKey || event.isComposing) return;
  if (key === "Escape") target.blur?.();
  if (target.matches(TYPING)) {
    if (key === "Enter" && !event.shiftKey && target.matches("[data-sends]")) {
      event.preventDefault();
      target.form.requestSubmit();
    }
    return;
  }
  if (key.length > 1) return;
  const before = pending && (pending.timer || pending.control === target) ? pending : null;
  clearTimeout(before?.timer);
  pending = null;
  if (!(note && before) && shortcut(key)) return event.preventDefault();
  if (note && (before || key !== " ")) {
    note.focus();
    note.setRangeText(before?.key ?? "", note.value.length, note.value.length, "end");
  } else if (before) target.blur();
});

document.addEventListener("click", (event) => {
  const row = event.target.closest("[data-row]");
  const link = event.target.closest("a.open");
  if (link && filters) {
    const opened = { list: filters.dataset.filters, at: rows().indexOf(row), address: link.href };
    sessionStorage.setItem("opened", JSON.stringify(opened));
  }
  if (!event.target.closest("a, button") && !getSelection().toString()) row?.querySelector("a.open").click();
});

// Lists. The way back to one leads to it as it was last filtered, and to the row that was opened or the next.

const filters = document.querySelector("[data-filters]");
const live = all("[data-live]");
const served = new Map(live.map((part) => [part, part.innerHTML]));

function rememberFilters() {
  if (filters) sessionStorage.setItem(filters.dataset.filters, location.search.slice(1));
  for (const field of all("input[name$=_filters]")) field.value = sessionStorage.getItem(field.name) ?? "";
  for (const link of all("a[data-list]")) link.search = sessionStorage.getItem(link.dataset.list) ?? "";
}
rememberFilters();

if (filters) {
  const opened = take("opened");
  if (opened?.list === filters.dataset.filters) {
    const same = rows().findIndex((row) => row.querySelector("a.open").href === opened.address);
    focusRow(same < 0 ? opened.at : same);
  }
  filters.addEventListener("change", ({ target }) => {
    if (!target.matches("select, [type=checkbox]")) return;
    const fields = [...new FormData(filters)].filter(([, value]) => value);
    history.replaceState(null, "", `?${new URLSearchParams(fields)}`);
    rememberFilters();
    refresh("");
  });
  setTimeout(keepFresh, REFRESH_MILLISECONDS);
}

// `arrival` is the class of a row that was not there before.
async function refresh(arrival) {
  const asked = location.href;
  const answer = await fetch(asked, { headers: { "X-Refresh": "1" } }).catch(() => null);
  const text = answer?.ok && (await answer.text().catch(() => null));
  document.getElementById("stale").hidden = Boolean(text);
  if (!text || asked !== location.href) return;
  if (answer.redirected) return location.assign(answer.url);
  const fresh = new DOMParser().parseFromString(text, "text/html");
  const known = new Map(rows().map((row) => [row.dataset.row, row.className]));
  const opened = document.activeElement.closest("[data-row] a.open")?.href;
  for (const part of live) {
    const replacement = fresh.getElementById(part.id);
    if (replacement.innerHTML === served.get(part)) continue;
    served.set(part, replacement.innerHTML);
    part.replaceChildren(...replacement.childNodes);
  }
  for (const row of rows()) {
    row.className = known.get(row.dataset.row) ?? arrival;
    const link = row.querySelector("a.open");
    if (link.href === opened) link.focus({ preventScroll: true });
  }
}

async function keepFresh() {
  if (!document.hidden) await refresh("fresh");
  setTimeout(keepFresh, REFRESH_MILLISECONDS);
}

// The server would cut a larger upload short, before it could say why.

document.querySelector("[data-most]")?.addEventListener("change", ({ target }) => {
  const most = Number(target.dataset.most);
  target.setCustomValidity(target.files[0]?.size > most ? `A picture may have ${Math.floor(most / 1e6)} MB at most.` : "");
});

// The map brings out the towns and moves of the person under the pointer.

for (const traveller of all("[data-traveller]")) {
  const dim = (on) =>
    all(".map .town, .map .move").forEach((part) =>
      part.classList.toggle("dim", on && !part.matches(`.row-${traveller.dataset.traveller}`)),
    );
  traveller.addEventListener("pointerenter", () => dim(true));
  traveller.addEventListener("pointerleave", () => dim(false));
}

// The printed link has the token after its #, a part that no server or proxy is sent.

const login = document.querySelector("form.login");
function signInByLink() {
  if (!login || !location.hash) return;
  login.token.value = location.hash.slice(1);
  history.replaceState(null, "", location.pathname);
  login.submit();
}
addEventListener("hashchange", signInByLink);
signInByLink();
