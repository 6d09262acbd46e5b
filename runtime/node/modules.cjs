// Makes Node load the project's modules again. Dependencies stay loaded.
'use strict';

const Module = require('node:module');
const { pathToFileURL } = require('node:url');
const { isModuleNamespaceObject } = require('node:util').types;
const hooks = require('./module_hooks.cjs');

// Node 26 deprecates `register`. Where both are current, loaders such as tsx use that one, and hooks
// of the two kinds do not always work together.
const registerHooks = parseInt(process.versions.node) >= 26 && Reflect.get(Module, 'registerHooks');
const canHook = Boolean(registerHooks || Module.register);
const generation = new Int32Array(new SharedArrayBuffer(4));
/** @type {Set<string>} */
let pinned = new Set();
let isHooked = false;

/** Keeps what is loaded now, such as set-up files, which the runner would not load again. */
function pinModules() {
  pinned = new Set(Object.keys(require.cache));
  return pinned;
}

function projectModules() {
  return Object.keys(require.cache).filter(
    (path) => !pinned.has(path) && !path.includes('/node_modules/') && !path.endsWith('.node'),
  );
}

/**
 * Routes imports through module_hooks.cjs. Before Node 26 that costs a thread, so it is for ES
 * modules only.
 * @param {Record<string, string>} [replacements] URLs, by the specifier that they stand in for.
 */
function hookImports(replacements = {}) {
  if (isHooked || !canHook) return;
  isHooked = true;
  const data = { generation, replacements };
  hooks.initialize(data);
  if (registerHooks) registerHooks({ resolve: hooks.resolve });
  else Module.register(pathToFileURL(require.resolve('./module_hooks.cjs')), { data });
}

/** Whether `require` has loaded an ES module of the project, as it can since Node 20.19. */
function hasRequiredModules() {
  return projectModules().some((path) => isModuleNamespaceObject(require.cache[path]?.exports));
}

/**
 * An ES module that `require` has loaded stays in a cache that nothing can reach.
 * @param {boolean} hasImports
 */
function canForgetModules(hasImports) {
  return (!hasImports || canHook) && !hasRequiredModules();
}

function forgetModules() {
  for (const path of projectModules()) delete require.cache[path];
  Atomics.add(generation, 0, 1);
}

module.exports = { pinModules, hookImports, hasRequiredModules, canForgetModules, forgetModules };
