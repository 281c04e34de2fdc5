// No form loses its input to a change of theme or language.

const plainFields = () => [...document.querySelectorAll("main form[method=post]:not([data-action]) :is(input:not([type=hidden], [type=file]), select, textarea)")];

// A plain form has no draft, and may hold a secret. So its page is translated in place.
async function translate(preferences, button) {
  const reply = await ask(preferences.action, "", { method: "POST", body: new URLSearchParams(new FormData(preferences, button)) });
  if (!reply.html) return complain(reply);
  const translated = new DOMParser().parseFromString(reply.html, "text/html");
  if (translated.body.dataset.user !== page.user) return location.reload();
  const typed = new Map(plainFields().map(({ form }) => [form, new FormData(form)]));
  closeMenus();
  document.title = translated.title;
  document.documentElement.lang = button.value;
  await morph(document.body, translated.body.innerHTML);
  for (const field of plainFields().filter(({ form }) => typed.has(form))) {
    const values = typed.get(field.form).getAll(field.name);
    if (field.matches("[type=checkbox], [type=radio]")) field.checked = values.includes(field.value);
    else if (values.length) field.value = values[0];
  }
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
