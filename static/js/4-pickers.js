// A picker asks the server for matches as the person types, so no list is ever cut short.

const partsOf = (element) => {
  const picker = element.closest(".picker");
  return { picker, hidden: $('[type="hidden"]', picker), input: $('[role="combobox"]', picker), list: $(".options", picker) };
};
let searching;
let typingPause;

async function searchOptions(input, text) {
  const { picker, list } = partsOf(input);
  const data = new URLSearchParams(new FormData(input.form));
  data.delete(picker.dataset.picker);
  data.set("_op", `options:${picker.dataset.picker}`);
  data.set("_q", text);
  searching?.abort();
  searching = new AbortController();
  const reply = await ask(formURL(input.form), "options", { method: "POST", body: data, signal: searching.signal });
  if (reply.aborted || document.activeElement !== input) return;
  if (reply.html) list.innerHTML = reply.html;
  else list.replaceChildren(Object.assign(document.createElement("p"), { className: "note", textContent: explain(reply) }));
  showOptions(input, true);
}

function showOptions(input, shown) {
  partsOf(input).list.hidden = !shown;
  input.ariaExpanded = shown;
  input.removeAttribute("aria-activedescendant");
}

function choose(option) {
  const { hidden, input } = partsOf(option);
  clearTimeout(typingPause);
  searching?.abort();
  hidden.value = option.dataset.value;
  input.value = option.firstElementChild.textContent;
  showOptions(input, false);
  post(input.form, "refresh");
}

on("click", '[role="combobox"]', (input) => {
  input.select();
  searchOptions(input, "");
});
on("focusout", '[role="combobox"]', (input) => showOptions(input, false));
on("mousedown", ".options", (_, event) => event.preventDefault()); // keeps the focus in the input
on("click", '.picker [role="option"]', choose);

on("input", '[role="combobox"]', (input) => {
  pending?.abort(); // an older reply would put the former choice back
  partsOf(input).hidden.value = input.value;
  clearTimeout(typingPause);
  typingPause = setTimeout(() => searchOptions(input, input.value), 150);
});

on("keydown", '[role="combobox"]', (input, event) => {
  const { list } = partsOf(input);
  const options = [...list.querySelectorAll('[role="option"]')];
  const active = $('[aria-selected="true"]', list);
  const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
  if (list.hidden) {
    if (step) searchOptions(input, "");
    return;
  }
  if (step && options.length) {
    const next = options.at(active ? (options.indexOf(active) + step) % options.length : Math.min(step, 0));
    active?.removeAttribute("aria-selected");
    next.ariaSelected = true;
    next.scrollIntoView({ block: "nearest" });
    input.setAttribute("aria-activedescendant", next.id);
  } else if (event.key === "Enter" && options.length) {
    choose(active ?? options[0]);
  } else if (event.key === "Escape") {
    showOptions(input, false);
  } else {
    return;
  }
  event.preventDefault();
});
