// Lists the controls that are off screen and the text that is cut short. A table or a row of tabs may scroll sideways
// to show more of its text and links, but not to reach a button.
(() => {
  const shown = (e) => e.checkVisibility({visibilityProperty: true}) && e.getBoundingClientRect().width > 1;
  const name = (e) => `${e.tagName.toLowerCase()} "${(e.innerText || e.value || e.placeholder || e.ariaLabel || "").slice(0, 40)}"`;
  const scrolls = (e) => e !== document.body && e !== null &&
    (["auto", "scroll"].includes(getComputedStyle(e).overflowX) || scrolls(e.parentElement));
  const ruler = document.createElement("canvas").getContext("2d");
  const overflows = (e, text) => {
    const style = getComputedStyle(e);
    ruler.font = `${style.fontWeight} ${style.fontSize} ${style.fontFamily}`;
    return ruler.measureText(text).width >
      e.clientWidth - parseFloat(style.paddingLeft) - parseFloat(style.paddingRight) + 1;
  };
  const misfits = document.documentElement.scrollWidth > innerWidth ? ["the page is wider than the window"] : [];
  for (const e of [...document.querySelectorAll("main *, .top *")].filter(shown)) {
    const box = e.getBoundingClientRect(), style = getComputedStyle(e);
    const isButton = e.matches("button:not(.copy), .button, input, select, textarea");
    if ((box.left < -1 || box.right > innerWidth + 1) && (isButton || e.matches("a") && !scrolls(e))) {
      misfits.push(name(e) + " is off screen");
    }
    const cutBySize = !e.matches("input, select, textarea, svg") && ["hidden", "clip"].includes(style.overflowX) &&
      style.textOverflow !== "ellipsis" && e.scrollWidth > e.clientWidth + 1;
    const cutPlaceholder = e.matches("main input:placeholder-shown") && overflows(e, e.placeholder);
    const cutChoice = e.matches("select") && overflows(e, e.selectedOptions[0]?.text ?? "");
    if (cutBySize || cutPlaceholder || cutChoice) {
      misfits.push(name(e) + " is cut short");
    }
  }
  return [...new Set(misfits)];
})()
