// Node never loads the same URL twice, so each generation of modules.cjs gets URLs of its own.

const OWN_FOLDER = new URL('.', import.meta.url).href;

/** @type {{generation: Int32Array, replacements: Record<string, string>}} */
let shared;

/** @param {typeof shared} data */
export function initialize(data) {
  shared = data;
}

/** @type {import('node:module').ResolveHook} */
export async function resolve(specifier, context, next) {
  if (Object.hasOwn(shared.replacements, specifier))
    return { url: shared.replacements[specifier], shortCircuit: true };
  const resolved = await next(specifier, context);
  const generation = Atomics.load(shared.generation, 0);
  const url = new URL(resolved.url);
  const isForeign = url.href.includes('/node_modules/') || url.href.startsWith(OWN_FOLDER);
  if (generation === 0 || url.protocol !== 'file:' || isForeign) return resolved;
  url.searchParams.set('darn', `${generation}`);
  return { ...resolved, url: url.href };
}
