// Filters apply as they change, and ticks outlive a redraw of the rows, paging, sorting and Back.

on("change", "[data-filters] :is(select, [type=date]:not([data-typed]))", (select) => select.form.requestSubmit());

// A date changes with each digit, so one that is typed applies when it is left.
on("keydown", "[data-filters] [type=date]", (date) => (date.dataset.typed = ""));
on("focusout", "[data-filters] [data-typed]", (date) => date.value !== date.defaultValue && date.form.requestSubmit());

// A picker sends the ID that was picked. A filter that is not set stays out of the address.
on("formdata", "[data-filters]", (form, { formData }) => {
  for (const input of form.querySelectorAll("[role=combobox]")) formData.set(input.name, partsOf(input).hidden.value);
  [...formData].forEach(([name, value]) => value || formData.delete(name));
});

// After Back, the filters must be those of the rows, and not the ones that led away.
addEventListener("pageshow", ({ persisted }) => persisted && $("[data-filters]") && location.reload());

let ticked = new Set();
let allMatching = false;
let lastShown = [];
const rowBoxes = (root = document) => [...root.querySelectorAll('[form="bulk"]')];
const idsIn = (root) => rowBoxes(root).map((box) => box.value);

// A tab keeps the ticks of one list with its filters. They come back only to someone who has not left it for another page.
const ticksKey = `ticks ${page.user}`;
const cameBack = performance.getEntriesByType("navigation")[0]?.type !== "navigate";
const stayed = document.referrer.split("?")[0] === location.origin + location.pathname;

function loadTicks() {
  const kept = JSON.parse(sessionStorage.getItem(ticksKey));
  const isOurs = kept && kept.list === $("#bulk")?.dataset.list;
  ticked = new Set(isOurs ? kept.ids : []);
  allMatching = isOurs && kept.allMatching;
  showTicks();
}

function saveTicks() {
  sessionStorage.setItem(ticksKey, JSON.stringify({ list: $("#bulk")?.dataset.list, ids: [...ticked], allMatching }));
}

// showGroupTick sets the box that stands for all the rows in an element.
function showGroupTick(box, root) {
  const count = rowBoxes(root).filter((row) => row.checked).length;
  box.checked = count === rowBoxes(root).length;
  box.indeterminate = count > 0 && !box.checked;
}

// showTicks forgets a row that is seen to have left the list, and says how many ticks are on other pages.
function showTicks() {
  if (!$("#bulk")) return;
  const shown = idsIn();
  const matching = $("#tick-matching"); // which a list of one page does not have
  if (allMatching && !matching) [ticked, allMatching] = [new Set(lastShown), false];
  const left = (matching ? lastShown : [...ticked]).filter((id) => !shown.includes(id));
  if (left.filter((id) => ticked.delete(id)).length) saveTicks();
  lastShown = shown;
  rowBoxes().forEach((box) => (box.checked = allMatching || ticked.has(box.value)));
  document.querySelectorAll("[data-ticks]").forEach((box) => showGroupTick(box, box.closest(box.dataset.ticks)));
  if (matching) matching.checked = allMatching;
  const count = allMatching ? Number(matching.dataset.total) : ticked.size;
  const elsewhere = count - rowBoxes().filter((box) => box.checked).length;
  $("#ticked").textContent = count || "";
  $("#ticked-elsewhere").hidden = !elsewhere;
  $("#ticked-elsewhere span").textContent = elsewhere;
}

function clearTicks() {
  ticked.clear();
  allMatching = false;
  saveTicks();
  showTicks();
}

if ($("#bulk") && !cameBack && !stayed) saveTicks();
loadTicks();
addEventListener("pageshow", loadTicks);
document.addEventListener("morphed", showTicks);
document.addEventListener("bulk-submitted", clearTicks);
on("click", "#untick", clearTicks);

on("change", '[form="bulk"], [data-ticks], #tick-matching', (box) => {
  if (box.id === "tick-matching") {
    allMatching = box.checked;
  } else {
    if (allMatching) [ticked, allMatching] = [new Set(lastShown), false];
    idsIn(box.closest(box.dataset.ticks ?? "tr")).forEach((id) => (box.checked ? ticked.add(id) : ticked.delete(id)));
  }
  saveTicks();
  showTicks();
});

on("submit", "#bulk", (_, event) => {
  event.preventDefault();
  const chosen = allMatching ? new URLSearchParams({ match: $("#tick-matching").value }) : `ids=${[...ticked].map(encodeURIComponent).join(",")}`;
  const { formAction, name, value } = event.submitter;
  if (name) location.href = `${formAction}?${name}=${value}&${chosen}`; // a schedule's form is a page of its own
  else openPanel(`${formAction}?${chosen}`);
});

// A fold that was opened stays so on other pages of the list, and after Back.
for (const fold of document.querySelectorAll(".fold details")) fold.open = sessionStorage.getItem(fold.id) === "true";
document.addEventListener("toggle", ({ target }) => target.matches(".fold details") && sessionStorage.setItem(target.id, target.open), true);
