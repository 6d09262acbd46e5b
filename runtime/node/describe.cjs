// Finds out how the objects of a call can be made by their constructors, for examples as code. Such
// an object gets two more fields, each a list of the names of others: "$new" has the constructor's
// arguments, and "$set" has what must be assigned afterwards.
'use strict';

const { Encoder } = require('./encode.cjs');
const { formOf } = require('./form.cjs');
const { dataOf, isObject, readState, sourceOf } = require('./state.cjs');

const { stringify } = JSON;
const MOST_OBJECTS = 16;
const COMPARED_VALUES = 400;

/** @param {unknown} value */
function textOf(value) {
  const encoder = new Encoder();
  encoder.survey([value], COMPARED_VALUES);
  return encoder.write(value);
}

/** @param {object} object */
function fieldsOf(object) {
  const state = readState(object);
  const form = state?.kind === 'object' ? formOf(object, state) : undefined;
  return form && new Map(form.keys.map((key, i) => [key, form.items[i]]));
}

/**
 * The fields that bear the names of the first parameters.
 * @param {Function} made
 * @param {string[]} keys
 */
function argumentsOf(made, keys) {
  const head = /(?:^function[^(]*|\bconstructor\s*)\(([^)]*)/.exec(sourceOf(made))?.[1] ?? '';
  const names = head.split(',').map((parameter) => parameter.split('=')[0].trim());
  const found = names.map((name) => keys.find((key) => key.replace(/^[#_]+/, '') === name) ?? '');
  return found.slice(0, [...found, ''].indexOf(''));
}

/**
 * What a new object lacks to be equal to the fields. Undefined when no assignment can give it that.
 * @param {any} made
 * @param {string[]} given
 * @param {Map<string, unknown>} fields
 */
function restAfter(made, given, fields) {
  const wanted = new Map([...fields].map(([key, value]) => [key, textOf(value)]));
  let own;
  try {
    own = fieldsOf(new made(...given.map((key) => fields.get(key))));
  } catch {
    return undefined;
  }
  if (!own || [...own.keys()].some((key) => !fields.has(key))) return undefined;
  if (given.some((key) => textOf(fields.get(key)) !== wanted.get(key))) return undefined;
  // A function that the constructor makes is taken to be the same each time.
  const rest = [...fields.keys()].filter((key) => !own.has(key) || textOf(own.get(key)) !== wanted.get(key));
  return rest.some((key) => /^#|^Symbol\(/.test(key)) ? undefined : rest;
}

/** @param {object} object */
function recipeOf(object) {
  const fields = fieldsOf(object);
  const made = fields && dataOf(Reflect.getPrototypeOf(object) ?? {}, 'constructor');
  if (!fields || typeof made !== 'function' || fields.has('#')) return undefined;
  const names = argumentsOf(made, [...fields.keys()]);
  let best;
  for (let count = 0; count <= names.length; count++) {
    const given = names.slice(0, count);
    const rest = restAfter(made, given, fields);
    if (rest && (!best || rest.length < best.$set.length)) best = { $new: given, $set: rest };
  }
  return best;
}

/**
 * @param {unknown} call As darn has sent it.
 * @param {Map<unknown, any>} built The node of each of its objects.
 */
function describe(call, built) {
  const objects = [...built].filter(([object, node]) => isObject(object) && node.$kind === 'object');
  const recipes = new Map(
    objects.slice(0, MOST_OBJECTS).map(([object, node]) => [node, recipeOf(Object(object))]),
  );
  const text = stringify(call, (_, node) => {
    if (Object.is(node, -0)) return { $kind: 'number', value: '-0.0' };
    return recipes.get(node) ? { ...node, value: { ...node.value, ...recipes.get(node) } } : node;
  });
  return text.replace(/{"\$kind":"number","value":"([^"]*)"}/g, '$1');
}

module.exports = { describe };
