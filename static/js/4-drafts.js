// A form's input outlives a reload, Back, a change of language and an expired session. Nothing is sent by itself.
// What may hold secrets is kept only as the server has sealed it.

let edited = false;
const draftKey = (url) => `draft ${page.user} ${new URL(url, location.href)}`;
const expectedKey = "draft expected";

// keepDraft keeps the input for the page at url. A new visit to it starts afresh, unless it is expected.
function keepDraft(form, url, expected) {
  const data = new URLSearchParams(new FormData(form));
  const secrets = [...form.querySelectorAll("[data-secret]")];
  secrets.forEach((field) => data.delete(field.name));
  ["_plan", "_confirm"].forEach((name) => data.delete(name));
  if (form.dataset.sealed) data.set("_sealed", form.dataset.sealed);
  // An older text must not come back in place of one that is not sealed yet. What does not open is reported as lost.
  if ("sealed" in form.dataset && secrets.some((field) => field.value !== field.defaultValue)) data.set("_sealed", "outdated");
  sessionStorage.setItem(draftKey(url), data);
  if (expected) sessionStorage.setItem(expectedKey, draftKey(url));
}

function dropDraft(url) {
  edited = false;
  sessionStorage.removeItem(draftKey(url));
}

// takeDraft gives the input that this page should come back with, if any.
function takeDraft() {
  const key = draftKey(location.href);
  const returning = performance.getEntriesByType("navigation")[0]?.type !== "navigate";
  if (sessionStorage.getItem(expectedKey) === key) sessionStorage.removeItem(expectedKey);
  else if (!returning) dropDraft(location.href);
  return sessionStorage.getItem(key);
}

on("input", "#form", () => (edited = true));
addEventListener("pagehide", () => edited && $("#form") && keepDraft($("#form"), location.href));
