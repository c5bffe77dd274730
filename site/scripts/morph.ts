function copyAttributes(from: Element, to: Element) {
  // Keeps what the reader changed: a folded group, until its status changes, and the day under the cursor.
  const sameStatus = from.getAttribute("data-status") === to.getAttribute("data-status");
  for (const name of new Set([...from.getAttributeNames(), ...to.getAttributeNames()])) {
    if ((name === "open" && sameStatus) || (name.startsWith("aria-value") && to === document.activeElement)) continue;
    const value = from.getAttribute(name);
    if (value === null) to.removeAttribute(name);
    else if (value !== to.getAttribute(name)) to.setAttribute(name, value);
  }
}

/** Makes `current` look like `next` in place, so that an update keeps the reader's focus, selection and scroll. */
export function morph(current: ChildNode, next: ChildNode) {
  if (current.isEqualNode(next)) return;
  if (!(current instanceof Element && next instanceof Element) || current.tagName !== next.tagName) {
    current.replaceWith(next);
    return;
  }
  copyAttributes(next, current);

  const wanted = [...next.childNodes];
  const idOf = (node: Node | undefined) => (node instanceof Element ? node.id : "");
  for (const child of [...current.children]) {
    if (child.id && !wanted.some((node) => idOf(node) === child.id)) child.remove();
  }
  for (const [index, node] of wanted.entries()) {
    const child = current.childNodes[index];
    if (child && idOf(child) === idOf(node)) morph(child, node);
    else current.insertBefore(node, child ?? null);
  }
  while (current.childNodes.length > wanted.length) current.lastChild?.remove();
}
