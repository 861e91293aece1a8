// Fitting names into boxes.
// SPDX-License-Identifier: GPL-3.0-or-later

const CHARACTER = 6.4; // A typical width in a label.

/** @type {Map<string, string[]>} */
const shortForms = new Map();

/**
 * Return ever shorter forms of NAME: without template arguments, and then
 * without each outer scope in turn.
 * @param {string} name
 */
function abbreviations(name) {
  const innermost = /(?<=[\w:])(?<!operator)<[^<>]*>/g;
  let brief = name;
  for (let depth = 0; depth < 50 && brief.search(innermost) >= 0; depth++)
    brief = brief.replace(innermost, "");
  const scopes = /[<>/]/.test(brief.replace(/operator\W+$/, "")) ? [brief]
    : brief.split("::");
  return scopes.map((_, i) => scopes.slice(i).join("::"));
}

/**
 * @param {string} name
 * @param {number} width In pixels.
 * @param {string} extra It follows the name if there is room.
 */
export function labelOf(name, width, extra) {
  const room = (width - 7) / CHARACTER;
  if (name.length + extra.length <= room)
    return name + extra;
  const forms = shortForms.get(name) ?? abbreviations(name);
  shortForms.set(name, forms);
  const form = [name, ...forms].find(text => text.length <= room)
    ?? forms[forms.length - 1];
  return form.length + extra.length <= room ? form + extra : form;
}
