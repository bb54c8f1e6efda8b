// Comforts only: the server renders every page, and each works without this script.
const all = (selector) => [...document.querySelectorAll(selector)];
const status = document.getElementById("status");

function tell(what) {
  status.textContent = what ? status.dataset[what] : "";
  status.hidden = !what;
}

// A piece of a page. The server has escaped its text.
async function fetchPiece(address, signal) {
  const response = await fetch(address, { signal });
  const page = new DOMParser().parseFromString(response.ok ? await response.text() : "", "text/html");
  return page.body;
}

// Suggestions

const box = document.getElementById("q");
const suggestions = document.getElementById("suggestions");
let asking;

function showSuggestions(options) {
  asking?.abort();
  suggestions.replaceChildren(...options);
  suggestions.hidden = !options.length;
  box.ariaExpanded = options.length > 0;
  box.removeAttribute("aria-activedescendant");
}

box?.addEventListener("input", async () => {
  asking?.abort();
  asking = new AbortController();
  const address = `${box.dataset.suggest}?${new URLSearchParams({ q: box.value })}`;
  const piece = await fetchPiece(address, asking.signal).catch(() => null);
  if (piece) showSuggestions([...piece.children]);
});
box?.addEventListener("blur", () => showSuggestions([]));
suggestions?.addEventListener("mousedown", (event) => event.preventDefault());

box?.addEventListener("keydown", (event) => {
  // While kanji are being chosen, these keys are the input method's. Safari tells only by 229.
  if (event.isComposing || event.keyCode === 229 || suggestions.hidden) return;
  const options = [null, ...suggestions.children];
  const at = Math.max(0, options.findIndex((option) => option?.ariaSelected === "true"));
  const step = { ArrowDown: 1, ArrowUp: options.length - 1 }[event.key];
  if (step) {
    const next = options[(at + step) % options.length];
    for (const option of suggestions.children) option.ariaSelected = option === next;
    box.setAttribute("aria-activedescendant", next?.id ?? "");
  } else if (event.key === "Enter" && at) options[at].click();
  else if (event.key === "Escape") showSuggestions([]);
  else return;
  event.preventDefault();
});

// Keys, menus and buttons

const closeMenus = (but) => all(".menu[open]").forEach((menu) => (menu.open = menu === but));

document.addEventListener("keydown", (event) => {
  if (event.key === "Escape") {
    closeMenus();
    if (event.target.matches("input:not(#q)")) event.target.blur();
  }
  if (event.target.matches("input, select") || event.repeat) return;
  if (event.ctrlKey || event.metaKey || event.altKey) return;
  const target = all("[data-key]").find((each) => each.dataset.key.toLowerCase() === event.key.toLowerCase());
  if (!target) return;
  event.preventDefault();
  target.focus();
  if (target.matches("input")) target.select();
  else target.click();
});

document.addEventListener("click", (event) => {
  closeMenus(event.target.closest(".menu"));
  const control = event.target.closest("a[href], button");
  if (!control) return;
  const data = control.dataset;
  if ("print" in data) print();
  else if ("back" in data) history.back();
  else if (data.confirm && !confirm(data.confirm)) event.preventDefault();
  else if ("download" in data) {
    event.preventDefault();
    download(control.href);
  }
});

if (matchMedia("(max-width: 860px)").matches) all(".facets").forEach((facets) => (facets.open = false));

// Forms

// A URL is for keeping and sending on, so blank fields stay out of it.
document.addEventListener("formdata", ({ target, formData }) => {
  if (target.method !== "get") return;
  const pairs = [...formData];
  for (const [name] of pairs) formData.delete(name);
  for (const [name, value] of pairs) if (value) formData.append(name, value);
}, true);

for (const input of all("input[data-limit]")) {
  input.addEventListener("change", () => {
    const size = [...input.files].reduce((sum, file) => sum + file.size, 0);
    input.setCustomValidity(size >= input.dataset.limit ? input.dataset.tooLarge : "");
    input.reportValidity();
  });
}

// Waiting

let slow;
addEventListener("beforeunload", () => (slow = setTimeout(tell, 700, "slow")));
addEventListener("pageshow", () => {
  clearTimeout(slow);
  tell();
});

async function download(address) {
  closeMenus();
  tell("slow");
  try {
    const response = await fetch(address);
    if (!response.ok) return location.assign(address); // which shows the reason
    const [, name] = response.headers.get("Content-Disposition").match(/.*filename(?:\*=UTF-8''|=)"?([^";]+)/);
    const href = URL.createObjectURL(await response.blob());
    Object.assign(document.createElement("a"), { href, download: decodeURIComponent(name) }).click();
    tell();
  } catch {
    tell("gone");
  }
}

for (const place of all("[data-load]")) {
  fetchPiece(place.dataset.load).then((piece) => place.replaceChildren(...piece.children), () => tell("gone"));
}

async function followProgress() {
  try {
    const now = (await fetchPiece(location.href)).querySelector("#progress");
    if (!now) return location.reload();
    document.getElementById("progress").replaceChildren(...now.children);
    setTimeout(followProgress, 700);
  } catch {
    tell("gone");
  }
}
if (document.getElementById("progress")) setTimeout(followProgress, 300);
