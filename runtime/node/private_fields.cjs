// The private fields of a class that darn has not instrumented. From Node 20 on, what is typed into
// a debugger's console can read and write them.
'use strict';

const SLOT = Symbol.for('darn.private');
// In the source of a class with private fields, as it is written and as compilers leave it.
const USES = /\bthis\.(#[\w$]+)/g;
const COMPILED = /_classPrivateField|__private(Get|Set|Add)\(/;

/** @typedef {import('./state.cjs').Cell} Cell */

/** @type {{owner?: object, value?: unknown, isDone?: boolean}} */
const slot = {};
/** @type {import('node:inspector').Session | null | undefined} Null where it is of no use. */
let session;

/**
 * It runs at once, though its answer comes later.
 * @param {string} statement
 * @param {object} owner
 * @param {unknown} [value]
 */
function evaluate(statement, owner, value) {
  Object.assign(slot, { owner, value, isDone: false });
  const shared = `globalThis[Symbol.for('${SLOT.description}')]`;
  const expression = `void (${statement}, $.isDone = true)`.replace(/\$(?=\.(owner|value|isDone))/g, shared);
  session?.post('Runtime.evaluate', { expression, replMode: true, silent: true });
  if (!slot.isDone) throw new TypeError('the object has no such field');
  return slot.value;
}

/** @type {(name: string) => Cell} */
const cellOf = (name) => [
  name,
  (owner) => evaluate(`$.value = $.owner.${name}`, owner),
  (owner, value) => void evaluate(`$.owner.${name} = $.value`, owner, value),
];

function canEvaluate() {
  if (session !== undefined) return session !== null;
  try {
    Object.defineProperty(globalThis, SLOT, { value: slot });
    (session = new (require('node:inspector').Session)()).connect();
    class Sample {
      #field = 0;
      read = () => this.#field;
    }
    cellOf('#field')[1](new Sample());
  } catch {
    session?.disconnect();
    session = null;
  }
  return session !== null;
}

/**
 * Undefined when the class has private fields that cannot be reached.
 * @param {string} source Of the class.
 * @param {Cell[]} inherited A name that a class shares with its parent means neither field.
 * @returns {Cell[] | undefined}
 */
function privateFieldsOf(source, inherited) {
  if (COMPILED.test(source)) return undefined;
  const methods = [...source.matchAll(/(?<!\.)(#[\w$]+)\s*\(/g)].map((match) => match[1]);
  const used = new Set([...source.matchAll(USES)].map((match) => match[1]));
  const names = [...used].filter((name) => !methods.includes(name));
  if (names.length === 0) return [];
  return inherited.some(([name]) => used.has(name)) || !canEvaluate() ? undefined : names.map(cellOf);
}

module.exports = { privateFieldsOf };
