// No form loses its input to a change of theme or language.

// A plain form has no draft, and may hold a secret. So the page that holds its input must not be left.
const plainForm = "main form[method=post]:not([data-action])";
const plainFields = () => [...document.querySelectorAll(`${plainForm} :is(input:not([type=hidden], [type=file]), select, textarea)`)];

const filledForms = new Set(document.querySelectorAll(`${plainForm}:has([aria-invalid=true])`));
on("input", `${plainForm}:not(.menu)`, (form) => filledForms.add(form));

// wouldLose reports whether a fresh copy of this page lacks a filled form, or what was said of a refused one.
function wouldLose(copy) {
  const faults = (root) => root.querySelectorAll("main :is([aria-invalid=true], [role=alert])").length;
  const inCopy = (form) => [...copy.forms].some((other) => other.getAttribute("action") === form.getAttribute("action"));
  return faults(copy) < faults(document) || ![...filledForms].every(inCopy);
}

async function translate(preferences, button) {
  const reply = await ask(preferences.action, "", { method: "POST", body: new URLSearchParams(new FormData(preferences, button)) });
  if (!reply.html) return complain(reply);
  const translated = new DOMParser().parseFromString(reply.html, "text/html");
  closeMenus();
  if (wouldLose(translated)) return toast("language", ($("#toasts", translated)?.dataset ?? words).languageWaits, "caution");
  if (translated.body.dataset.user !== page.user) return location.reload();
  const typed = new Map(plainFields().map(({ form }) => [form, new FormData(form)]));
  document.title = translated.title;
  document.documentElement.lang = button.value;
  await morph(document.body, translated.body.innerHTML);
  for (const field of plainFields().filter(({ form }) => typed.has(form))) {
    const values = typed.get(field.form).getAll(field.name);
    if (field.matches("[type=checkbox], [type=radio]")) field.checked = values.includes(field.value);
    else if (values.length) field.value = values[0];
  }
  followVisibility(); // a stream speaks the language that it began in
}

function showTheme(preferences, { value, parentElement }) {
  document.documentElement.dataset.theme = value;
  for (const button of parentElement.children) button.ariaPressed = button.value === value;
  fetch(preferences.action, { method: "POST", body: new URLSearchParams({ theme: value }), redirect: "manual", keepalive: true });
}

on("submit", ".preferences", (preferences, event) => {
  if (event.submitter.name === "theme") {
    event.preventDefault();
    showTheme(preferences, event.submitter);
  } else if (plainFields().length) {
    event.preventDefault();
    translate(preferences, event.submitter);
  } else if (edited && $("#form")) {
    keepDraft($("#form"), location.href, true);
  }
});
