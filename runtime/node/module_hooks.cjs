// Node never loads the same URL twice, so each generation of modules.cjs gets URLs of its own.
'use strict';

/** @typedef {import('node:module').ResolveFnOutput} Resolved */

/** @type {{generation: Int32Array, replacements: Record<string, string>}} */
let shared;

/** @param {typeof shared} data */
function initialize(data) {
  shared = data;
}

/** @param {Resolved} resolved */
function inGeneration(resolved) {
  const generation = Atomics.load(shared.generation, 0);
  const url = new URL(resolved.url);
  const isForeign = url.href.includes('/node_modules/');
  if (generation === 0 || url.protocol !== 'file:' || isForeign) return resolved;
  url.searchParams.set('darn', `${generation}`);
  return { ...resolved, url: url.href };
}

/**
 * It serves as an asynchronous hook, and as a synchronous one, which also sees `require`.
 * @type {import('node:module').ResolveHook}
 */
function resolve(specifier, context, next) {
  if ([...context.conditions].includes('require')) return next(specifier, context);
  if (Object.hasOwn(shared.replacements, specifier))
    return { url: shared.replacements[specifier], shortCircuit: true };
  const resolved = next(specifier, context);
  return 'then' in resolved ? resolved.then(inGeneration) : inGeneration(resolved);
}

module.exports = { initialize, resolve };
