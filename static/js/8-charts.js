// The arrow keys move among a chart's bars.
on("keydown", ".chart g", (bar, event) => {
  const next = { ArrowLeft: bar.previousElementSibling, ArrowRight: bar.nextElementSibling }[event.key];
  if (next?.matches("g")) next.focus();
});
