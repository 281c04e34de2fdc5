// A picker asks the server for matches as the person types, so no list is ever cut short.

const partsOf = (element) => {
  const picker = element.closest(".picker");
  return { picker, hidden: $('[type="hidden"]', picker), input: $('[role="combobox"]', picker), list: $(".options", picker) };
};
const listOf = (input) => document.getElementById(input.getAttribute("aria-controls"));
// A list may hold only options, so a remark in it is one that cannot be chosen.
const listNote = (textContent) => make("p", { className: "note", role: "option", ariaDisabled: "true", textContent });
const choosable = '[role="option"]:not(.note)';
let searching;
let typingPause;

async function searchOptions(input, text) {
  const { picker, list } = partsOf(input);
  searching?.abort();
  searching = new AbortController();
  const { signal } = searching;
  let reply;
  if (picker.dataset.options) {
    reply = await ask(`${picker.dataset.options}?${new URLSearchParams({ q: text })}`, "options", { signal });
  } else {
    const body = new URLSearchParams(new FormData(input.form));
    body.delete(picker.dataset.picker);
    body.set("_op", `options:${picker.dataset.picker}`);
    body.set("_q", text);
    reply = await ask(formURL(input.form), "options", { method: "POST", body, signal });
  }
  if (reply.aborted || document.activeElement !== input) return;
  if (reply.html) list.innerHTML = reply.html;
  else list.replaceChildren(listNote(explain(reply)));
  showOptions(input, true);
}

function showOptions(input, shown) {
  listOf(input).hidden = !shown;
  input.ariaExpanded = shown;
  input.removeAttribute("aria-activedescendant");
}

function choose(option) {
  const { picker, hidden, input } = partsOf(option);
  clearTimeout(typingPause);
  searching?.abort();
  hidden.value = option.dataset.value;
  input.value = option.firstElementChild.textContent;
  showOptions(input, false);
  if (picker.dataset.options) input.form.requestSubmit();
  else post(input.form, "refresh");
}

on("click", '.picker [role="combobox"]', (input) => {
  input.select();
  searchOptions(input, "");
});
on("focusout", '[role="combobox"]', (input) => showOptions(input, false));
on("mousedown", ".options", (_, event) => event.preventDefault()); // keeps the focus in the input
on("click", `.picker ${choosable}`, choose);

on("input", '.picker [role="combobox"]', (input) => {
  pending?.abort(); // an older reply would put the former choice back
  partsOf(input).hidden.value = input.value;
  clearTimeout(typingPause);
  typingPause = setTimeout(() => searchOptions(input, input.value), 150);
});

on("keydown", '[role="combobox"]', (input, event) => {
  const list = listOf(input);
  const options = [...list.querySelectorAll(choosable)];
  const active = $('[aria-selected="true"]', list);
  // In the search box, an option that may start a job is never taken unless it was pointed at.
  const likeliest = active ?? (input.closest(".picker") ? options[0] : $(`[data-opens] ${choosable}`, list));
  const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
  if (list.hidden) {
    if (step) input.click();
    return;
  }
  if (step && options.length) {
    const next = options.at(active ? (options.indexOf(active) + step) % options.length : Math.min(step, 0));
    active?.removeAttribute("aria-selected");
    next.ariaSelected = true;
    next.scrollIntoView({ block: "nearest" });
    input.setAttribute("aria-activedescendant", next.id);
  } else if (event.key === "Enter" && likeliest) {
    likeliest.click();
  } else if (event.key === "Escape") {
    showOptions(input, false);
  } else {
    return;
  }
  event.preventDefault();
});
