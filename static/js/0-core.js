// The files in this folder are served as one script, so later ones use what this one declares.

const $ = (selector, root = document) => root.querySelector(selector);
const page = document.body.dataset;
const pageUser = encodeURIComponent(page.user);
const words = $("#toasts")?.dataset ?? {};

// on handles an event for every element, present or future, that matches selector.
function on(type, selector, handler) {
  document.addEventListener(type, (event) => {
    const element = event.target.closest?.(selector);
    if (element) handler(element, event);
  });
}

// Someone else may sign in while this page stays open, so each request says whose page it is.
on("formdata", "form[method=post]", (_, { formData }) => formData.set("_user", pageUser));

const fetchPart = (url, part, options) => fetch(url, { ...options, headers: { "X-Fragment": part, "X-Page-User": pageUser } });

// ask fetches part of a page. The reply has html or json, and status 0 if the console did not answer.
async function ask(url, part, options = {}) {
  try {
    const response = await fetchPart(url, part, options);
    const isJSON = response.headers.get("Content-Type")?.includes("json");
    if (isJSON) return { status: response.status, json: await response.json() };
    // Our own errors are JSON, so this one is a proxy's page.
    return response.status >= 500 ? { status: 0 } : { status: response.status, html: await response.text() };
  } catch (error) {
    return { status: 0, aborted: error.name === "AbortError" };
  }
}

// morph changes only what differs, so that scroll, focus, typed text and open menus survive.
async function morph(target, html, swap = "innerMorph") {
  await htmx.swap({ target, sourceElement: target, text: html, swap });
  document.dispatchEvent(new Event("morphed"));
}

const make = (tag, properties) => Object.assign(document.createElement(tag), properties);

function signIn(next = location.href) {
  const url = new URL(next, location.href);
  location.href = `${page.base}/login?next=${encodeURIComponent(url.pathname.slice(page.base.length) + url.search)}`;
}

const explain = (reply) => (reply.json ? [reply.json.detail, reply.json.controller].filter(Boolean).join(" ") : words.offline);

// complain tells of a reply that brought nothing to show.
function complain(reply) {
  if (reply.status === 401) signIn();
  else if (!reply.aborted) toast("problem", explain(reply), "bad");
}

// toast shows a message for a while, in place of an earlier one with the same id.
function toast(id, text, tone, link) {
  const element = make("div", { id: `toast-${id}`, className: `toast ${tone}` });
  element.append(make("span", { textContent: text }));
  if (link) element.append(make("a", { href: link, textContent: words.view }));
  document.getElementById(element.id)?.remove();
  const toasts = $("#toasts");
  toasts.append(element);
  if (toasts.children.length > 4) toasts.firstElementChild.remove();
  setTimeout(() => element.remove(), tone === "bad" || tone === "caution" ? 15000 : link ? 6000 : 1500);
}

// single runs an async task, and if it is asked for again meanwhile, once more afterwards.
function single(task, pause) {
  let running = false;
  let again = false;
  return async function run() {
    again = running;
    if (running) return;
    running = true;
    try {
      await task();
    } finally {
      setTimeout(() => {
        running = false;
        if (again) run();
      }, pause);
    }
  };
}

on("click", ".copy", async (element) => {
  if (!navigator.clipboard) return getSelection().selectAllChildren(element); // plain HTTP has no clipboard
  await navigator.clipboard.writeText(element.textContent);
  toast("copied", words.copied, "idle");
});

on("mouseover", "time", (element) => {
  element.title = new Date(element.dateTime).toLocaleString(document.documentElement.lang, { dateStyle: "medium", timeStyle: "long" });
});

// On a phone the tabs scroll sideways, and the open one must be in sight.
const openTab = $(".tabs [aria-current]");
openTab?.parentElement.scrollTo(openTab.offsetLeft - innerWidth / 3, 0);

function showClocks() {
  for (const time of document.querySelectorAll("time[data-clock]")) {
    time.textContent = new Date(time.dateTime).toLocaleTimeString(document.documentElement.lang);
  }
}
showClocks();
document.addEventListener("morphed", showClocks);
