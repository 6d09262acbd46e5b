// The states of all the objects that a call can reach, by which they are put back as they were.
'use strict';

const { isObject, isSameState, kindOf, readState, sizeOf, writeState } = require('./state.cjs');

/** @typedef {import('./state.cjs').State} State */

/** @param {State} state */
function partsOf({ properties, hidden, slots }) {
  return [...properties.map(({ value }) => value), ...hidden, ...slots].filter(isObject);
}

class Snapshot {
  /** @type {Map<object, State>} */
  states = new Map();
  /** How many values it holds. */
  size = 0;

  /**
   * Adds what the roots reach, the nearest first. False when some of that was too much.
   * @param {unknown[]} roots
   * @param {number} most Further values.
   * @param {boolean} [descends] False to add only the roots.
   */
  add(roots, most, descends = true) {
    const limit = this.size + most;
    let isWhole = true;
    const queue = new Set(roots.filter(isObject));
    for (const object of queue) {
      const known = this.states.get(object);
      const kind = known?.kind ?? kindOf(object);
      if (!kind) continue;
      const state = known ?? readState(object, limit - this.size, kind);
      isWhole &&= state !== undefined;
      if (!state) continue;
      this.states.set(object, state);
      if (!known) this.size += sizeOf(state) + 1;
      if (descends) for (const part of partsOf(state)) queue.add(part);
    }
    return isWhole;
  }

  /** The objects that are not as they were, with their present states. */
  changes() {
    /** @type {Map<object, State>} */
    const changed = new Map();
    for (const [object, state] of this.states) {
      const present = readState(object, Infinity, state.kind);
      if (present && !isSameState(present, state)) changed.set(object, present);
    }
    return changed;
  }

  /**
   * False when one of them cannot be as it was, such as one that has been frozen since.
   * @param {Map<object, State>} changes
   */
  undo(changes) {
    let isWhole = true;
    for (const [object, present] of changes) {
      const state = /** @type {State} */ (this.states.get(object));
      isWhole = writeState(object, state) && state.isExtensible === present.isExtensible && isWhole;
    }
    return isWhole;
  }

  /**
   * Whether the data beneath a value is not as it was. What a function keeps in its properties is no
   * data, nor is the place at which a regular expression has stopped.
   * @param {unknown} root
   * @param {Map<object, State>} changes
   * @param {(object: object) => boolean} isElsewhere Such an object is not looked at.
   */
  hasChanged(root, changes, isElsewhere) {
    const queue = new Set(changes.size > 0 ? [root].filter(isObject) : []);
    for (const object of queue) {
      const state = this.states.get(object);
      if (!state || state.kind === 'function' || state.kind === 'RegExp' || isElsewhere(object))
        continue;
      if (changes.has(object)) return true;
      for (const part of partsOf(state)) queue.add(part);
    }
    return false;
  }

  /**
   * Whether an object in it, other than `except`, holds the value.
   * @param {object} value
   * @param {object} except
   */
  holds(value, except) {
    for (const [object, state] of this.states)
      if (object !== except && partsOf(state).includes(value)) return true;
    return false;
  }
}

module.exports = { Snapshot };
