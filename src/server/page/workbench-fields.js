// Lists that are brought up to date in place, so that what is being typed in them stays.

/** What the save last held for each field. */
const saved = new WeakMap();
const keys = new WeakMap();

const isBeingEdited = (field) =>
  field === document.activeElement && saved.has(field) && field.value !== saved.get(field);

export function setField(field, value) {
  if (field.type === "checkbox") {
    field.checked = value;
    return;
  }
  // Even the same text, if set again, would lose its selection.
  if (!isBeingEdited(field) && field.value !== String(value)) field.value = value;
  saved.set(field, String(value));
}

/** Gives `list` a child for each item. One that it has already is kept, and so is one being edited. */
export function sync(list, items, { keyOf, make, update }) {
  const wanted = new Set(items.map(keyOf));
  const kept = new Map();
  for (const child of [...list.children]) {
    const isInUse = child.contains(document.activeElement) && isBeingEdited(document.activeElement);
    if (wanted.has(keys.get(child))) kept.set(keys.get(child), child);
    else if (!isInUse) child.remove();
  }
  let next = list.firstElementChild;
  for (const item of items) {
    const child = kept.get(keyOf(item)) ?? list.insertBefore(make(item), next);
    keys.set(child, keyOf(item));
    update(child, item);
    next = child.nextElementSibling;
  }
}
