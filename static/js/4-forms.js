// Forms work as plain HTML. This makes them open in the side panel and keeps their summary current.

const panel = $("#panel");
const address = () => location.pathname + location.search;
const ownAddress = address();
let pending;
let refreshPause;
// reshaping is the request under way that adds or removes a part of the form. Others wait for it instead of ending it.
let reshaping;
let panelURL;

function showPanel(html, url) {
  closeMenus();
  panel.innerHTML = html;
  panelURL = url;
  dropDraft(url);
  history[panel.open ? "replaceState" : "pushState"](null, "", url);
  if (!panel.open) panel.showModal();
  suggestZone();
  focusForm(panel);
}

// suggestZone offers the browser's own time zone, and all that it knows.
function suggestZone() {
  const zone = $("[name$=time_zone]");
  if (!zone) return;
  zone.value ||= Intl.DateTimeFormat().resolvedOptions().timeZone;
  zone.setAttribute("list", "zones");
  if ($("#zones")) return;
  const zones = document.body.appendChild(make("datalist", { id: "zones" }));
  zones.append(...Intl.supportedValuesOf("timeZone").map((value) => make("option", { value })));
}
suggestZone();
document.addEventListener("morphed", suggestZone);

function focusForm(root) {
  const visible = (selector) => [...root.querySelectorAll(selector)].find((element) => element.checkVisibility());
  $('details:has([aria-invalid="true"])', root)?.setAttribute("open", "");
  (visible('[aria-invalid="true"]') ?? visible("[name=_confirm]") ?? visible("input:not([role]), select, textarea") ?? visible("footer .primary"))?.focus();
}

function emptyPanel() {
  pending?.abort();
  if (edited && $("#form", panel)) keepDraft($("#form"), panelURL); // for Forward
  panel.replaceChildren();
}

panel?.addEventListener("close", () => {
  if (!panel.firstChild) return; // Back has closed it, and Forward may have followed by now
  emptyPanel();
  if (address() !== ownAddress) history.back();
});

// An open panel is a step in the history, so Back closes it. Any other address needs its own page.
addEventListener("popstate", () => {
  if (address() !== ownAddress) return location.reload();
  if (!panel?.open) return;
  panel.close();
  emptyPanel();
});

on("click", "#panel [data-close]", (_, event) => {
  event.preventDefault();
  panel.close();
});

let lastOpened;

async function openPanel(url) {
  lastOpened = url;
  const reply = await ask(url, "panel");
  if (lastOpened !== url) return;
  if (reply.html) showPanel(reply.html, url);
  else complain(reply);
}

on("click", "a[data-panel]", (link, event) => {
  if (event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  openPanel(link.href);
});

const formURL = (form) => form.getAttribute("action");

const stateOf = (control) => (control.type === "checkbox" ? control.checked : control.value);

// showDefault makes a control show what its markup says. A morph does not, for one that has been used or has the focus.
function showDefault(control) {
  if (control.type === "checkbox") control.checked = control.defaultChecked;
  else if (control.options) control.value = ($("option[selected]", control) ?? control.options[0])?.value;
  else if (control.value !== control.defaultValue) control.value = control.defaultValue;
}

// redraw shows the server's form. A field that was left alone follows the resource, so it must not keep its old
// value: that would be sent as a change. Only what has been typed since the form was sent stays.
async function redraw(form, html, sentStates) {
  const unedited = [...sentStates].filter(([control, state]) => stateOf(control) === state);
  await morph(form, html, "outerMorph");
  unedited.forEach(([control]) => showDefault(control));
}

// post sends a form as if the button with that op were pressed, and shows what comes back.
async function post(form, op, data) {
  while (reshaping) await reshaping;
  const reshapes = /^(add|remove|save):/.test(op);
  const sent = send(form, op, data ?? new URLSearchParams(new FormData(form)), reshapes);
  if (reshapes) reshaping = sent.finally(() => (reshaping = null));
  return sent;
}

async function send(form, op, data, reshapes) {
  if (form.ariaBusy === "true") return;
  clearTimeout(refreshPause);
  pending?.abort();
  const request = (pending = new AbortController());
  const final = /^(submit|confirm|accept)/.test(op);
  const follow = form.hasAttribute("data-follow");
  const url = location.href;
  data.set("_op", op);
  form.ariaBusy = final;
  form.dataset.sending = op;
  const controls = form.querySelectorAll("#form-fields :is(input:not([type=file]), select, textarea)");
  const sentStates = new Map([...controls].map((control) => [control, stateOf(control)]));
  const reply = await ask(formURL(form), follow ? "form" : "panel", { method: "POST", body: data, signal: final || reshapes ? null : request.signal });
  if (pending === request) {
    form.ariaBusy = false;
    delete form.dataset.sending;
  }

  if (reply.status === 202) {
    dropDraft(url);
    if (formURL(form).includes("/bulk/")) document.dispatchEvent(new Event("bulk-submitted"));
  }
  if (reply.status === 202 && follow) {
    location.href = reply.json.page ?? jobURL(reply.json);
  } else if (reply.status === 202) {
    closeMenus();
    if (panel.contains(form)) panel.close(); // it may hold another form by now
    toastJob(reply.json);
  } else if (reply.html && form.id !== "form") {
    showPanel(reply.html, formURL(form));
  } else if (reply.html && !form.isConnected) {
    if (final) toast("problem", words.notSent, "bad");
  } else if (reply.html) {
    await redraw(form, reply.html, sentStates);
    edited = true;
    if (final || op === "edit") focusForm($("#form"));
  } else if (form.id !== "form") {
    complain(reply);
  } else if (reply.status === 401) {
    keepDraft(form, formURL(form), true);
    signIn(formURL(form));
  } else if (!reply.aborted) {
    const notice = make("p", { className: "notice bad unsent", role: "alert", textContent: explain(reply) });
    $(".unsent", form)?.remove();
    $("#form-summary").prepend(notice);
    if (final) notice.scrollIntoView({ block: "nearest" });
  }
}

on("submit", "form[data-action]", (form, event) => {
  event.preventDefault();
  // The style keeps the mouse off buttons that have only just appeared. This does so for the keyboard.
  if ($(".just-shown", form)?.getAnimations().length) return;
  const op = event.submitter?.value || "submit";
  // A card fills its fields in at once, as its request may be overtaken by the next.
  for (const [name, value] of new URLSearchParams(op.match(/^fill:(.*)/)?.[1])) {
    if (form.elements[name]) form.elements[name].value = value;
  }
  post(form, op);
});

// The summary beside a new resource keeps up with the typing, and so does the sealed copy of a secret.
on("input", "[data-creates] #form-fields [type=text][name], #form textarea[data-secret]", ({ form }) => {
  clearTimeout(refreshPause);
  refreshPause = setTimeout(() => !pressing && form.isConnected && post(form, "refresh"), 400);
});

// Neither the last click of a slow double click nor a key that is held down confirms anything.
on("click", ".just-shown", (_, event) => event.detail > 1 && event.preventDefault());
on("keydown", "#form", (_, event) => event.repeat && event.target.type !== "textarea" && event.key === "Enter" && event.preventDefault());

// A click on a button also ends the editing of a field. Redrawing then could move the button from under the pointer.
let pressing = false;
on("pointerdown", "#form button", () => (pressing = true));
document.addEventListener("pointerup", () => (pressing = false));

// Behind other jobs, a value that is typed again is asked for though it is the resource's present one.
on("input", "#form-fields input[type=text][name]", (input) => {
  const field = $("[name=_seen]", input.form);
  if (!field) return;
  const seen = new URLSearchParams(field.value);
  if (seen.has(input.name)) seen.set(input.name, seen.get(input.name).replace(/^!?/, "!"));
  field.value = seen;
});

// A date changes with each part that is typed, so it is sent when it is left.
on("focusout", '#form [type="datetime-local"]', (input) => !pressing && input.value && post(input.form, "refresh"));

on("change", "#form-fields, #form-later, #saving", async (fields, { target }) => {
  if (target.type === "datetime-local") return;
  if (target.type === "file") {
    if (!(await loadFile(target))) return;
  }
  if (!pressing && fields.closest("#form")) post(fields.closest("form"), "refresh");
});

function loadFile(input) {
  const [file] = input.files;
  const area = document.getElementById(input.dataset.into);
  input.value = "";
  if (!file) return false;
  if (file.size > 1 << 19) {
    Object.assign(document.getElementById(`${area.id}-note`), { className: "note error", textContent: words.tooLarge });
    return false;
  }
  return new Promise((done) => {
    const reader = new FileReader();
    reader.onload = () => done((area.value = reader.result));
    reader.readAsText(file);
  });
}

if ($("#form")) {
  const form = $("#form");
  const draft = takeDraft();
  form.inert = Boolean(draft); // typing now would send the empty form in the draft's place
  if (draft) post(form, "edit", new URLSearchParams(draft)).then(() => (form.inert = false));
  else if ($('[name=time_zone][value=""]')) post(form, "refresh"); // its summary waits for the zone that was suggested
}
