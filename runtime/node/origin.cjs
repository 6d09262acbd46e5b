// A call that a test has made, kept so that others can be made in its place.
'use strict';

const { Encoder } = require('./encode.cjs');
const { Snapshot } = require('./snapshot.cjs');
const { UNSET, addCells, isObject, kindOf, readState } = require('./state.cjs');

const CALL_VALUES = 400; // as in hook.h
const GLOBAL_VALUES = 200;
const SCOPE_VALUES = 3000; // that are kept of what the variables around a function hold

// As in src/lang/js/hook.c.
const FLAGS = { keepsThis: 1, isArrow: 2, isGenerator: 4 };

/**
 * @typedef {import('./state.cjs').Cell} Cell
 * @typedef {import('./state.cjs').State} State
 *
 * @typedef {object} Entry What a function's hook tells of a call.
 * @property {number} flags With `keepsThis`, the code has its `this` already, and takes no other.
 * @property {Function} code The function without its hook; for a class's constructor, the class.
 * @property {unknown} self
 * @property {unknown[]} operands
 * @property {() => [Cell[], Cell[]]} variables Those that it names, and the others around it.
 * @property {Function | undefined} target The `new.target`.
 * @property {any} realm The global object.
 */

/**
 * Whether a variable holds data, rather than code or a module.
 * @param {unknown} value
 */
function isData(value) {
  if (!isObject(value)) return value !== UNSET;
  const kind = kindOf(value);
  if (kind !== 'object') return kind !== undefined && kind !== 'function';
  const properties = readState(value, GLOBAL_VALUES, kind)?.properties ?? [];
  const code = properties.filter((each) => each.get || typeof each.value === 'function');
  return 2 * code.length <= properties.length;
}

class Origin {
  snapshot = new Snapshot();
  /** @type {string[]} The arguments as JSON with which the test has called the result. */
  laterCalls = [];
  /** @type {{era: number, changes: Map<object, State>} | undefined} */
  #present;
  /** @type {object[]} */
  #encoded;

  /** @param {Entry} entry */
  constructor(entry) {
    const { self, operands, target, realm } = (this.entry = entry);
    const [named, others] = entry.variables();
    this.named = named;
    /** Its state is the values of the variables. */
    this.scope = addCells({}, [...named, ...others]);
    this.hasSelf = self !== undefined && self !== realm && !target;

    const globals = this.namedValues().filter(([, value]) => isData(value));
    this.hasGlobals = globals.length > 0;
    const encoder = new Encoder();
    const roots = this.hasSelf ? [self, ...operands] : operands;
    if (this.hasSelf) encoder.keepInPlace(self);
    for (const [, value] of globals) encoder.keepInPlace(value);
    encoder.survey(roots, CALL_VALUES);
    encoder.survey(globals.map(([, value]) => value), GLOBAL_VALUES);
    const members = [
      this.hasSelf && `"self":${encoder.write(self)}`,
      `"arguments":${encoder.writeList(operands)}`,
      this.hasGlobals && `"globals":${encoder.writeEntries(globals)}`,
    ];
    /** The call as JSON. */
    this.text = `{${members.filter(Boolean).join()}}`;
    this.parts = encoder.parts;
    this.#encoded = encoder.objects();
  }

  /**
   * The objects that have changed since the call, with their present states.
   * @param {number} era The same for as long as only replayed calls run, which change nothing.
   */
  changesIn(era) {
    if (this.#present?.era !== era) this.#present = { era, changes: this.snapshot.changes() };
    return this.#present.changes;
  }

  /** @returns {[string, unknown][]} */
  namedValues() {
    const { hidden = [] } = readState(this.scope) ?? {};
    return this.named.map(([name], i) => [name, hidden[i]]);
  }

  /**
   * Remembers the state of all that the call can reach. False when its receiver and its arguments
   * reach more than `most` values.
   * @param {number} most
   */
  remember(most) {
    const { self, operands, realm } = this.entry;
    this.snapshot.add(this.#encoded, Infinity, false);
    const isWhole = this.snapshot.add([self === realm ? null : self, ...operands], most);
    this.snapshot.add([this.scope], SCOPE_VALUES);
    return isWhole;
  }
}

module.exports = { FLAGS, Origin };
