// Loads a project's own modules anew for each run, from code that is compiled once. Packages are
// left to Node and stay loaded, except those that are named.
'use strict';

const Module = require('node:module');
const path = require('node:path');
const { fileURLToPath, pathToFileURL } = require('node:url');
const vm = require('node:vm');
const { compile } = require('./subject_compile.cjs');

/** Node has no public way to take part in `require` before version 22. @type {any} */
const internals = Module;
const EXTENSIONS = ['.js', '.cjs', '.ts', '.cts', '.mts', '.tsx'];

/** @param {string} specifier A path within node_modules will do too. */
function packageOf(specifier) {
  return specifier.split('/node_modules/').pop()?.split('/')[0] ?? '';
}

// TypeScript names a module by the extension that it has once it is compiled.
function resolveTypeScript() {
  const resolve = internals._resolveFilename;
  internals._resolveFilename = (/** @type {string} */ name, /** @type {unknown[]} */ ...rest) => {
    try {
      return resolve.call(Module, name, ...rest);
    } catch (error) {
      if (!/^\..*\.[cm]?jsx?$/.test(name)) throw error;
      try {
        return resolve.call(Module, name.replace(/js(x?)$/, 'ts$1'), ...rest);
      } catch {
        throw error;
      }
    }
  };
}

/** @param {Record<string, unknown>} values */
function moduleOf(values) {
  const made = new vm.SyntheticModule(Object.keys(values), () => {
    for (const [name, value] of Object.entries(values)) made.setExport(name, value);
  });
  return made;
}

class Loader {
  /** @type {Map<string, import('./subject_compile.cjs').Compiled>} */
  #compiled = new Map();
  /** @type {Map<string, NodeJS.Require>} */
  #finders = new Map();
  /** @type {Map<string, Promise<Record<string, unknown>>>} */
  #packages = new Map();
  /** The ES modules of this run. @type {Map<string, vm.Module>} */
  #modules = new Map();
  #entry;
  #shelf;
  #ending;
  #reloaded;

  /**
   * @param {string} entry
   * @param {string} shelf
   * @param {string} ending Code to append to the entry's source.
   * @param {string[]} reloaded Packages.
   */
  constructor(entry, shelf, ending, reloaded = []) {
    this.#reloaded = reloaded;
    this.#entry = entry;
    this.#shelf = shelf;
    this.#ending = ending;
    resolveTypeScript();
    const native = internals._extensions['.js'];
    for (const extension of EXTENSIONS)
      internals._extensions[extension] = (/** @type {Module} */ made, /** @type {string} */ file) =>
        this.#isOwn(file) && this.compile(file).wrapper
          ? this.#wrap(made, file)
          : native(made, file);
  }

  /** @param {string} file */
  #isOwn(file) {
    return !file.includes('/node_modules/') || this.#reloaded.includes(packageOf(file));
  }

  /** @param {string} file */
  compile(file) {
    const compiled =
      this.#compiled.get(file) ??
      compile(file, {
        shelf: this.#shelf,
        ending: file === this.#entry ? this.#ending : '',
        importer: (specifier) => this.#evaluate(this.#link(specifier, file)),
      });
    this.#compiled.set(file, compiled);
    return compiled;
  }

  /**
   * Runs the entry's top level, and gives its exports.
   * @param {boolean} isMain
   * @param {string} entry
   * @returns {Promise<{exports: any}>}
   */
  async run(isMain, entry = this.#entry) {
    this.#entry = entry;
    this.#modules.clear();
    for (const file of Object.keys(require.cache)) if (this.#isOwn(file)) delete require.cache[file];
    if (this.compile(this.#entry).wrapper)
      return { exports: internals._load(this.#entry, null, isMain) };
    return { exports: (await this.#evaluate(this.#own(this.#entry))).namespace };
  }

  /** @param {string} file */
  #finder(file) {
    const finder = this.#finders.get(file) ?? Module.createRequire(file);
    this.#finders.set(file, finder);
    return finder;
  }

  /**
   * @param {Module} made
   * @param {string} file
   */
  #wrap(made, file) {
    const load = Object.assign((/** @type {string} */ id) => made.require(id), this.#finder(file), {
      main: Reflect.get(process, 'mainModule'),
    });
    const { exports } = made;
    this.compile(file).wrapper?.call(exports, exports, load, made, file, path.dirname(file));
  }

  /** @param {vm.Module | Promise<vm.Module>} pending */
  async #evaluate(pending) {
    const made = await pending;
    if (made.status === 'unlinked')
      await made.link((specifier, parent) => this.#link(specifier, parent.identifier));
    await made.evaluate();
    return made;
  }

  /** @param {string} file */
  #own(file) {
    const made = this.#modules.get(file) ?? this.#instantiate(file);
    this.#modules.set(file, made);
    return made;
  }

  /**
   * @param {string} file
   * @returns {vm.Module}
   */
  #instantiate(file) {
    if (file.endsWith('.json') || this.compile(file).wrapper) {
      const exports = this.#finder(file)(file);
      const isCompiled = exports?.__esModule && /ts$/.test(file);
      return moduleOf(isCompiled ? { ...exports } : { ...exports, default: exports });
    }
    return new vm.SourceTextModule(this.compile(file).source, {
      identifier: file,
      initializeImportMeta: (meta) =>
        Object.assign(meta, {
          url: pathToFileURL(file).href,
          filename: file,
          dirname: path.dirname(file),
          main: file === this.#entry && !this.#ending,
        }),
      importModuleDynamically: (specifier) => this.#evaluate(this.#link(specifier, file)),
    });
  }

  /**
   * @param {string} specifier
   * @param {string} parent
   */
  async #link(specifier, parent) {
    const name = specifier.startsWith('file:') ? fileURLToPath(specifier) : specifier;
    if (/^[./]/.test(name) || this.#reloaded.includes(packageOf(name)))
      return this.#own(this.#finder(parent).resolve(name));
    const key = `${parent}\0${specifier}`;
    if (!this.#packages.has(key)) {
      // Only code in the parent's own place resolves a package as the parent would.
      const importer = new internals(parent);
      importer._compile('module.exports = (name) => import(name);', parent);
      this.#packages.set(key, importer.exports(specifier));
    }
    return moduleOf({ ...(await this.#packages.get(key)) });
  }
}

module.exports = { Loader };
