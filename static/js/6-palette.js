// The search box finds this page's actions and the console's pages at once, and resources as each kind answers.

const searchBox = $("#search");
let paletteSearch;
let palettePause;

const wordsOf = (element) => (element.firstChild?.nodeType === Node.TEXT_NODE ? element.firstChild : element).textContent.trim();

// shortcuts makes a group of options that stand for the controls whose words hold the text.
function shortcuts(label, selector, text) {
  const byWords = new Map([...document.querySelectorAll(selector)].map((control) => [wordsOf(control), control]));
  const options = [...byWords]
    .filter(([words]) => words && words.toLowerCase().includes(text.toLowerCase()))
    .map(([words, control], i) => make("div", { id: `${label}-${i}`.replaceAll(" ", "-"), role: "option", textContent: words, onclick: () => control.click() }));
  if (!options.length) return [];
  const group = make("div", { role: "group", ariaLabel: label });
  group.append(...options);
  return [group];
}

// leadWithPage makes a page that is named in full the first option, and the one that Enter opens.
function leadWithPage(pages, text) {
  const named = [...pages.children].find((option) => option.textContent.toLowerCase() === text.toLowerCase());
  if (!named) return;
  pages.prepend(named);
  pages.parentElement.prepend(pages);
  Object.assign(pages.dataset, { rank: -Infinity, opens: "" });
}

async function* linesOf(response) {
  const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
  for (let rest = "", part; !(part = await reader.read()).done; ) {
    const lines = (rest + part.value).split("\n");
    rest = lines.pop();
    yield* lines;
  }
}

const rankOf = (group) => Number(group.dataset.rank ?? 0);

async function findResources(text, list, status, signal) {
  try {
    const response = await fetchPart(`${formURL(searchBox.form)}?${new URLSearchParams({ q: text })}`, "palette", { signal });
    if (response.status === 401) return signIn();
    if (!response.ok) {
      status.textContent = explain({ json: await response.json() });
      return;
    }
    for await (const line of linesOf(response)) {
      const group = make("template", { innerHTML: JSON.parse(line) }).content.firstElementChild;
      list.insertBefore(group, [...list.children].find((other) => rankOf(other) > rankOf(group)) ?? status);
    }
    if (list.children.length > 1) status.remove();
    else status.textContent = list.dataset.nothing;
  } catch {
    status.textContent = words.offline; // or the person has typed on, and this line is gone
  }
}

function fillPalette() {
  const text = searchBox.value.trim();
  const list = listOf(searchBox);
  paletteSearch?.abort();
  clearTimeout(palettePause);
  const name = text.replace(/^["'`«“„‘]\s*|\s*["'`»”“’]$/g, "");
  const actions = shortcuts(list.dataset.actions, "main :is(header, #actions) :is(a.button, a.item, form button):not([aria-disabled])", name);
  const pages = shortcuts(list.dataset.pages, name ? "#sidebar a, #other-pages a, #account a" : "#sidebar a", name);
  list.replaceChildren(...actions, ...pages);
  pages.forEach((group) => leadWithPage(group, name));
  showOptions(searchBox, true);
  if (!text) return;
  const status = list.appendChild(listNote(list.dataset.searching));
  const { signal } = (paletteSearch = new AbortController());
  palettePause = setTimeout(() => findResources(text, list, status, signal), 120);
}

on("input", "#search", fillPalette);
on("click", "#search", fillPalette);
on("click", `#palette ${choosable}`, () => searchBox.blur());

document.addEventListener("keydown", (event) => {
  const typing = event.target.matches?.("input:not([type=checkbox]), textarea, select");
  // The code is the key's place, so that the shortcut works in a Russian layout too.
  if (searchBox && !panel.open && ((event.key === "/" && !typing) || (event.code === "KeyK" && (event.ctrlKey || event.metaKey)))) {
    event.preventDefault();
    searchBox.focus();
    searchBox.select();
    fillPalette();
  }
});
