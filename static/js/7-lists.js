// Filters apply as they change, and ticks outlive a redraw of the rows.

on("change", "[data-filters] :is(select, [type=date])", (select) => select.form.requestSubmit());

// A filter that is not set stays out of the address.
on("formdata", "[data-filters]", (_, { formData }) => [...formData].forEach(([name, value]) => value || formData.delete(name)));

let ticked = new Set();
let allMatching = false;
const rowBoxes = () => [...document.querySelectorAll('[form="bulk"]')];

// showTicks forgets a row that has left the list, so that nothing unseen is changed.
function showTicks() {
  if (!$("#bulk")) return;
  const boxes = rowBoxes();
  boxes.forEach((box) => (box.checked = allMatching || ticked.has(box.value)));
  ticked = new Set(boxes.filter((box) => box.checked).map((box) => box.value));
  $("#ticked").textContent = ticked.size;
  Object.assign($("#tick-page") ?? {}, { checked: ticked.size === boxes.length, indeterminate: ticked.size > 0 && ticked.size < boxes.length });
  Object.assign($("#tick-matching") ?? {}, { checked: allMatching });
}
document.addEventListener("morphed", showTicks);

on("change", '[form="bulk"], #tick-page, #tick-matching', (box) => {
  allMatching = box.id === "tick-matching" && box.checked;
  for (const { value } of box.id === "tick-page" ? rowBoxes() : box.id ? [] : [box]) {
    if (box.checked) ticked.add(value);
    else ticked.delete(value);
  }
  showTicks();
});

document.addEventListener("submitted", () => {
  ticked.clear();
  allMatching = false;
  showTicks();
});

on("submit", "#bulk", (_, event) => {
  event.preventDefault();
  const chosen = allMatching ? new URLSearchParams({ match: $("#tick-matching").value }) : `ids=${[...ticked].map(encodeURIComponent).join(",")}`;
  const { formAction, name, value } = event.submitter;
  if (name) location.href = `${formAction}?${name}=${value}&${chosen}`; // a schedule's form is a page of its own
  else openPanel(`${formAction}?${chosen}`);
});
