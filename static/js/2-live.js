// Live updates. Only a visible tab holds a stream, as a browser gives one host just six connections.

$("#early:has(~ *)")?.remove(); // the whole page has taken its place

const jobURL = (job) => words.jobUrl.replace("JOB", job.id);
const jobTones = { succeeded: "good", failed: "bad", cancelled: "idle", needs_attention: "caution", needs_sign_in: "caution", awaiting_approval: "caution" };
const toldOf = new Set();

function toastJob(job) {
  const tone = jobTones[job.state];
  if (!tone && toldOf.has(job.id)) return; // its end has overtaken the reply to its submit
  if (tone) toldOf.add(job.id);
  const text = `${job.title} · ${job.subject}: ${job.state_text.toLowerCase()}`;
  if (job.alert) toast(job.id, `${text}. ${job.alert}`, "bad", jobURL(job));
  else toast(job.id, text, tone ?? "changing", jobURL(job));
}

function onSignedOut() {
  if (!filledForms.size) signIn();
  else if (!$("#toast-signed-out")) toast("signed-out", words.signedOut, "caution");
}

async function showPart(element, reply, swap) {
  if (reply.status === 401 && !$("#form")) return onSignedOut();
  if (reply.status === 200) await morph(element, reply.html, reply.html.startsWith('<div id="live"') ? "outerMorph" : swap);
}

let contentStale = false;
let streamStale = false;
const showStale = () => ($("#stale").hidden = !contentStale && !streamStale);

// showGone leaves only the page's heading, so that no state or button outlives its subject. The page goes on asking.
function showGone() {
  if ($("#gone")) return;
  const notice = make("p", { id: "gone", className: "notice caution", role: "status", textContent: words.gone });
  const title = make("div", { className: "title" });
  title.append(make("h1", { textContent: $("#live h1")?.textContent ?? document.title }));
  const heading = make("header", { className: "heading" });
  heading.append(title);
  $("#live").replaceChildren(heading, notice);
}

let shownAsOf = Date.now();

// showContent passes over a reply that was asked for before the one that is shown, as another tab's may have been.
async function showContent(reply, askedAt) {
  if (askedAt < shownAsOf) return;
  if (reply.status === 412 && !panel.open) return location.reload(); // it is no longer this user's browser
  shownAsOf = askedAt;
  await showPart($("#live"), reply, "innerMorph");
  if (reply.status === 404 || reply.status === 403) showGone();
  contentStale = reply.status === 0 || reply.status >= 500;
  showStale();
}

// otherTabs are this person's tabs. Each takes what another has read of the same page.
const otherTabs = new BroadcastChannel(`live ${page.base} ${page.user}`);

const refreshContent = single(async () => {
  if (!$("#live") || document.hidden) return;
  const { url } = $("#live").dataset;
  const askedAt = Date.now();
  const reply = await ask(url, "live");
  if (url !== $("#live").dataset.url) return; // a filter has changed meanwhile
  otherTabs.postMessage({ url, reply, askedAt });
  await showContent(reply, askedAt);
}, 200);

// A part that may take long to read follows the page, and is read again only when a job has ended.
async function fillIn(part) {
  const reply = await ask(part.dataset.later, "later");
  if (reply.status === 200) part.innerHTML = reply.html;
}
const refreshLater = single(() => Promise.all([...document.querySelectorAll("[data-later]")].map(fillIn)), 1000);

const refreshRunning = single(async () => showPart($("#running"), await ask($("#running").dataset.url, "live"), "innerMorph"), 300);

const refreshBell = single(async () => showPart($("#bell"), await ask(`${page.base}/notifications/bell`, "live"), "innerMorph"), 300);

// onUnread takes the count that each heartbeat has, for the notices that come with no job.
function onUnread(count) {
  if (count === Number($("#bell a").dataset.unread)) return;
  refreshBell();
  if ($("#live")?.dataset.watch === "notifications") refreshContent();
}

function concernsPage(job) {
  const watch = $("#live")?.dataset.watch;
  if (watch === undefined) return false;
  const ownEnd = job.owner === page.user && !job.parent_id && jobTones[job.state];
  if (watch === "" && job.owner === page.user) return true;
  if (ownEnd && !watch.startsWith("jobs/") && !isIdle()) return true; // it may have changed more than it names
  if (watch.startsWith("jobs/") && $("#live .notice.changing")) return true; // it may be the one that this job waits for
  return [`jobs/${job.id}`, `jobs/${job.parent_id}`, ...job.resources].some((name) => (watch.endsWith("/") ? name.startsWith(watch) : name === watch));
}

function onJob(event) {
  page.lastEvent = event.lastEventId;
  const job = JSON.parse(event.data);
  if (concernsPage(job)) refreshContent();
  if (concernsPage(job) && jobTones[job.state]) refreshLater();
  if (job.owner !== page.user) return;
  refreshRunning();
  if (!job.parent_id && jobTones[job.state]) refreshBell();
  if (job.parent_id && !job.state.startsWith("needs_")) return; // its parent speaks for it
  if (jobTones[job.state] && $("#live")?.dataset.watch !== `jobs/${job.id}`) toastJob(job);
}

let stream;
let watchdog;
let reconnect;
let beatSeconds = 10;

function disconnect() {
  stream?.close();
  clearTimeout(reconnect);
}

// expectBeat gives the stream two heartbeats' time before the person is told.
function expectBeat() {
  clearTimeout(watchdog);
  watchdog = setTimeout(() => {
    streamStale = true;
    showStale();
    connect();
    expectBeat();
  }, beatSeconds * 2100);
}

function connect() {
  disconnect();
  stream = new EventSource(`${page.base}/api/v1/events?after=${page.lastEvent}`);
  stream.addEventListener("job", onJob);
  stream.addEventListener("heartbeat", (event) => {
    const beat = JSON.parse(event.data);
    beatSeconds = beat.seconds;
    onUnread(beat.unread);
    if (streamStale || contentStale) refreshContent();
    streamStale = false;
    showStale();
    expectBeat();
  });
  stream.onerror = () => {
    disconnect();
    refreshRunning(); // which finds out whether the session has ended
    reconnect = setTimeout(connect, 2000);
  };
}

function followVisibility() {
  disconnect();
  clearTimeout(watchdog);
  if (document.hidden) return;
  connect();
  expectBeat();
}

if (page.user) {
  followVisibility();
  refreshLater();
  addEventListener("pagehide", disconnect);
  document.addEventListener("visibilitychange", () => {
    followVisibility();
    refreshContent();
  });
}
