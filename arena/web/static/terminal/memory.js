// What this browser keeps of each unfinished episode: its key, and whatever has been typed into its forms.

const PREFIX = "episode ";
const read = (key) => JSON.parse(localStorage.getItem(PREFIX + key) ?? "{}");
const write = (key, drafts) => localStorage.setItem(PREFIX + key, JSON.stringify(drafts));

export const remember = (key) => write(key, read(key));
export const forget = (key) => localStorage.removeItem(PREFIX + key);
export const remembered = () => Object.keys(localStorage).flatMap((name) => (name.startsWith(PREFIX) ? name.slice(PREFIX.length) : []));

/** Fills the form from its draft, and keeps that up to date. Tabs share one draft, so that neither undoes the other. */
export function keepDraft(form, key) {
  const restore = () => {
    const draft = new URLSearchParams(read(key)[form.name]);
    for (const field of form.querySelectorAll("input, select, textarea")) {
      if (["checkbox", "radio"].includes(field.type)) field.checked = draft.has(field.name, field.value);
      else field.value = draft.get(field.name) ?? "";
    }
  };
  restore();
  form.oninput = () => write(key, { ...read(key), [form.name]: String(new URLSearchParams(new FormData(form))) });
  form.restore = restore;
}

addEventListener("storage", ({ newValue }) => newValue && [...document.forms].forEach((form) => form.restore?.()));
