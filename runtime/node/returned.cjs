// A function that a call returns can be compared only by calling it. A capture notes what the test
// calls it with, as the global LATER_CALLS of the call, and a replay makes those calls on its own
// result. That is then an object of the class "function", with a field such as `("a", 1)` for each.
'use strict';

const { isPromise, isProxy } = require('node:util').types;
const { Encoder } = require('./encode.cjs');
const { Form } = require('./form.cjs');
const { Snapshot } = require('./snapshot.cjs');
const { sourceOf } = require('./state.cjs');

const { parse, stringify } = JSON;

const LATER_CALLS = '$then';
const MOST_CALLS = 12;
const MOST_VALUES = 40; // in the arguments of one
const SEARCHED_VALUES = 4000;
const UNKNOWN = Object.assign(new Form('opaque', 'function'), { text: 'it is a function' });

/** @typedef {import('./origin.cjs').Origin} Origin */

/**
 * @param {unknown} value
 * @returns {value is Function}
 */
function isPlainFunction(value) {
  return typeof value === 'function' && !isProxy(value) && !/^class\b|^function [A-Z]/.test(sourceOf(value));
}

/**
 * Gives what the test gets in place of a result. Only a function that nothing else is seen to hold
 * is replaced, so that no test can tell by its identity.
 * @param {unknown} result
 * @param {Origin} origin
 */
function watchReturned(result, { entry, scope, laterCalls: calls }) {
  if (!isPlainFunction(result)) return result;
  const around = new Snapshot();
  const own = Object.values(Object.getOwnPropertyDescriptors(result)).filter((each) => each.enumerable);
  around.add([entry.self, ...entry.operands, scope], SEARCHED_VALUES);
  if (around.states.has(result) || own.some(({ value }) => typeof value === 'function'))
    return result;
  let isPlain = true;
  return new Proxy(result, {
    apply(_, self, operands) {
      if (isPlain && calls.length < MOST_CALLS) {
        const encoder = new Encoder();
        encoder.survey(operands, MOST_VALUES);
        const text = encoder.writeList(operands);
        isPlain = !/"\$kind"|NaN|Infinity/.test(text);
        if (isPlain) calls.push(text);
      }
      return Reflect.apply(result, self, operands);
    },
  });
}

/**
 * The call as JSON, with the later ones.
 * @param {Origin} origin
 */
function textWithLaterCalls({ text, hasGlobals, laterCalls }) {
  if (laterCalls.length === 0) return text;
  const member = `"${LATER_CALLS}":${stringify(`[${laterCalls.join()}]`)}}}`;
  return hasGlobals ? `${text.slice(0, -2)},${member}` : `${text.slice(0, -1)},"globals":{${member}`;
}

/**
 * @param {unknown} result
 * @param {any} call As darn has sent it.
 * @param {any} realm
 * @param {(error: unknown) => string} classOf
 */
function tryReturned(result, call, realm, classOf) {
  const text = call.globals?.[LATER_CALLS];
  if (typeof text !== 'string' || !isPlainFunction(result)) return result;
  const form = new Form('object', 'function');
  for (const [i, operands] of realm.JSON.parse(text).entries()) {
    const key = `(${parse(text)[i].map((/** @type {unknown} */ each) => stringify(each)).join(', ')})`;
    try {
      const value = result(...operands);
      if (isPromise(value)) value.catch(() => {});
      form.add(key, value);
    } catch (error) {
      form.add(key, Object.assign(new Form('text', 'throws'), { text: classOf(error) }));
    }
  }
  form.add('...', UNKNOWN);
  return form;
}

module.exports = { textWithLaterCalls, tryReturned, watchReturned };
