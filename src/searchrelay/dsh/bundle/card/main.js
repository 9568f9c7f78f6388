// The plugin's browser half: registers the card, its texts and its styles.

import en from "../locale/en.json";
import zh from "../locale/zh.json";
import { Card } from "./card.js";
import base from "./styles/base.css";
import controls from "./styles/controls.css";
import layout from "./styles/layout.css";

const NAME = "searchrelay";

export const inject = ["slots", "locale"];

export function apply(ctx) {
  try {
    ctx.effect(() => ctx.locale.register(NAME, { en: en.card, zh: zh.card }));
    ctx.effect(addStyles);
    mountCard(ctx.slots);
  } catch (error) {
    // A throw from here would replace the whole of dsh's page with an error.
    console.error("searchrelay: the settings card could not be mounted", error);
  }
}

function addStyles() {
  const sheet = document.createElement("style");
  sheet.dataset.plugin = NAME;
  sheet.textContent = base + controls + layout;
  document.head.append(sheet);
  return () => sheet.remove();
}

/** On the plugin's own page where dsh has one (0.2), else as a tab in Settings. */
function mountCard(slots) {
  const tab = { name: "settings.plugins.tab", id: NAME, order: 50, label: () => NAME };
  const page = { name: "plugins.bundle.config", key: NAME };
  const registerSlot = (slot) => slots.register({ ...slot, locale: NAME }, Card);
  const removeTab = slots.inject(tab.name, () => registerSlot(tab));
  slots.inject(page.name, () => {
    removeTab();
    return registerSlot(page);
  });
}
