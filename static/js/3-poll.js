// Polls, for what is changed elsewhere or by the platform itself, which comes with no event.
// The platform records reads in its audit, so a person's tabs share one poll, and a page that is left alone slows down.

const pauses = { changing: 3000, usual: 7000, idle: 60000 };
const idleAfter = 60000;
// An idle page of one resource reads only its record, unless that has changed or the rest is this old.
const wholePageAfter = 600000;

let touchedAt = Date.now();
let polledAt = Date.now();
let lastRecord;

const isIdle = () => Date.now() - touchedAt > idleAfter;

function pollPause() {
  const usual = $("#live .badge.changing, [data-retry]") ? pauses.changing : $("#live[data-poll]") ? pauses.usual : Infinity;
  return isIdle() ? Math.max(usual, pauses.idle) : usual;
}

async function recordIsUnchanged() {
  if (!/^(?!jobs\/).+\/./.test($("#live").dataset.watch)) return false;
  const reply = await ask(`${page.base}/api/v1${location.pathname.slice(page.base.length)}`, "live");
  const before = lastRecord;
  lastRecord = JSON.stringify(reply);
  return reply.status === 200 && lastRecord === before;
}

// An error page asks for itself again until the trouble has passed.
async function reloadIfBack() {
  const { status } = await ask(location.href, "live");
  if (status !== 0 && status < 500) location.reload();
}

const pollIfDue = single(async () => {
  if (document.hidden || Date.now() - Math.max(polledAt, shownAsOf) < pollPause()) return;
  polledAt = Date.now();
  if ($("[data-retry]")) return reloadIfBack();
  otherTabs.postMessage({ url: $("#live").dataset.url });
  const mayBeSkipped = isIdle() && Date.now() - shownAsOf < wholePageAfter;
  if (!(mayBeSkipped && (await recordIsUnchanged()))) refreshContent();
}, 0);

otherTabs.onmessage = ({ data }) => {
  if (document.hidden || data.url !== $("#live")?.dataset.url) return;
  polledAt = Date.now() + 1000 + Math.random() * 2000; // the other tab stays ahead, and one alone takes over from it
  if (data.reply) showContent(data.reply, data.askedAt);
};

function onTouch() {
  const wasIdle = isIdle();
  touchedAt = Date.now();
  if (!wasIdle) return;
  polledAt = 0;
  pollIfDue();
}

for (const type of ["pointermove", "pointerdown", "keydown", "wheel", "visibilitychange"]) {
  document.addEventListener(type, onTouch, { passive: true, capture: true });
}
setInterval(pollIfDue, 500);
