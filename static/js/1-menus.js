// place puts a menu under its button, or above it if there is more room there.
function place(menu, button) {
  const box = button.getBoundingClientRect();
  const below = innerHeight - box.bottom;
  const up = below < 300 && box.top > below;
  Object.assign(menu.style, {
    right: `${Math.min(Math.max(document.documentElement.clientWidth - box.right, 8), innerWidth - 328)}px`,
    top: up ? "auto" : `${box.bottom + 4}px`,
    bottom: up ? `${innerHeight - box.top + 4}px` : "auto",
    maxHeight: `${(up ? box.top : below) - 16}px`,
  });
}

on("click", "[popovertarget]", (button) => {
  if (button.popoverTargetElement.matches(".menu")) place(button.popoverTargetElement, button);
});

on("click", "[data-menu]", async (button) => {
  const reply = await ask(button.dataset.menu, "menu");
  if (!reply.html) return complain(reply);
  const menu = $("#row-menu");
  menu.innerHTML = reply.html;
  place(menu, button);
  menu.showPopover({ source: button });
  $(".item", menu).focus();
});

on("keydown", ".menu", (menu, event) => {
  const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
  if (!step) return;
  event.preventDefault();
  const items = [...menu.querySelectorAll(".item")];
  items.at((items.indexOf(document.activeElement) + step) % items.length).focus();
});

const closeMenus = () => document.querySelectorAll(".menu:popover-open").forEach((menu) => menu.hidePopover());
on("click", "[data-export]", closeMenus); // a download leaves the page as it is
