// From a subject's source file to code that can be run many times.
'use strict';

const { spawnSync } = require('node:child_process');
const crypto = require('node:crypto');
const fs = require('node:fs');
const Module = require('node:module');
const path = require('node:path');
const vm = require('node:vm');

const PARAMETERS = ['exports', 'require', 'module', '__filename', '__dirname'];
// With these, tsc turns one file into JavaScript and does nothing else. A null undoes a setting.
const ONE_FILE_OPTIONS = {
  isolatedModules: true,
  noCheck: true,
  noResolve: true,
  noLib: true,
  lib: null,
  types: [],
  moduleResolution: null,
  noEmit: false,
  noEmitOnError: false,
  emitDeclarationOnly: false,
  declaration: false,
  declarationDir: null,
  declarationMap: false,
  composite: false,
  incremental: false,
  sourceMap: false,
};

/**
 * @typedef {object} Compiled
 * @property {string} source JavaScript.
 * @property {Function} [wrapper] Runs a CommonJS module; an ES module has none.
 *
 * @typedef {object} Options
 * @property {string} shelf A folder for what is worth keeping between processes.
 * @property {string} ending Code to append to the source.
 * @property {(specifier: string) => Promise<any>} importer Serves `import()`.
 */

/**
 * @param {string} folder
 * @returns {boolean}
 */
function holdsModules(folder) {
  const manifest = path.join(folder, 'package.json');
  if (fs.existsSync(manifest))
    return JSON.parse(fs.readFileSync(manifest, 'utf8')).type === 'module';
  return folder !== path.dirname(folder) && holdsModules(path.dirname(folder));
}

/**
 * @param {any} ts
 * @param {string} file
 * @param {string} source
 * @param {boolean} asModule
 * @returns {string}
 */
function transpile(ts, file, source, asModule) {
  const config = ts.findConfigFile(path.dirname(file), ts.sys.fileExists);
  const host = { ...ts.sys, readDirectory: () => [], onUnRecoverableConfigFileDiagnostic() {} };
  const { outputText, diagnostics } = ts.transpileModule(source, {
    fileName: file,
    reportDiagnostics: true,
    compilerOptions: {
      target: ts.ScriptTarget.ES2022,
      esModuleInterop: true,
      ...(config && ts.getParsedCommandLineOfConfigFile(config, {}, host)?.options),
      module: asModule ? ts.ModuleKind.ESNext : ts.ModuleKind.CommonJS,
    },
  });
  // Those with no file are about the options, which need not suit a single file.
  const error = diagnostics.find((/** @type {any} */ found) => found.file);
  if (!error) return outputText;
  const { line } = error.file.getLineAndCharacterOfPosition(error.start);
  const message = ts.flattenDiagnosticMessageText(error.messageText, '\n');
  throw new SyntaxError(`${message} (line ${line + 1})`);
}

/**
 * @param {string} folder
 * @returns {string | undefined}
 */
function nearestTsconfig(folder) {
  const config = path.join(folder, 'tsconfig.json');
  if (fs.existsSync(config)) return config;
  return folder === path.dirname(folder) ? undefined : nearestTsconfig(path.dirname(folder));
}

/**
 * From version 7 on the compiler is a native program, and its command is what all releases share.
 * @param {string} tsc
 * @param {string} file
 * @param {boolean} asModule
 * @param {string} outDir An empty folder.
 * @returns {string}
 */
function runCompiler(tsc, file, asModule, outDir) {
  const rootDir = path.dirname(file);
  const module = asModule ? 'esnext' : 'commonjs';
  const compilerOptions = { ...ONE_FILE_OPTIONS, module, rootDir, outDir };
  const config = { extends: nearestTsconfig(rootDir), files: [file], include: [], compilerOptions };
  fs.writeFileSync(path.join(outDir, 'tsconfig.json'), JSON.stringify(config));
  const words = [tsc, '--project', outDir, '--pretty', 'false'];
  const { stdout, stderr } = spawnSync(process.execPath, words, { encoding: 'utf8' });
  // Those in no source file are about the options, which need not suit a single file.
  const error = /\.[cm]?tsx?\((\d+),\d+\): error TS\d+: (.*)/.exec(stdout);
  if (error) throw new SyntaxError(`${error[2]} (line ${error[1]})`);
  const output = fs.readdirSync(outDir).find((name) => /\.[cm]?jsx?$/.test(name));
  if (!output) throw new Error(`tsc wrote nothing: ${stdout}${stderr}`);
  return fs.readFileSync(path.join(outDir, output), 'utf8');
}

/**
 * For a project with no compiler.
 * @param {string} source
 * @returns {string}
 */
function stripTypes(source) {
  const strip = Reflect.get(Module, 'stripTypeScriptTypes');
  const needsCompiler = (/** @type {string} */ why) =>
    Object.assign(new Error(why), { code: 'NO_TYPESCRIPT' });
  if (!strip) throw needsCompiler('Node.js removes types only from version 22.13 on');
  // Node 26 has dropped the mode that also compiles enums, namespaces and parameter properties.
  const transforms = process.allowedNodeEnvironmentFlags.has('--experimental-transform-types');
  try {
    return strip(source, { mode: transforms ? 'transform' : 'strip' });
  } catch (error) {
    const { code, message } = Object(error);
    throw code === 'ERR_UNSUPPORTED_TYPESCRIPT_SYNTAX' ? needsCompiler(message) : error;
  }
}

/**
 * @param {string} file
 * @param {string} source
 * @param {boolean} asModule
 * @param {string} shelf
 * @returns {string}
 */
function removeTypes(file, source, asModule, shelf) {
  const find = Module.createRequire(file);
  try {
    find.resolve('typescript');
  } catch {
    return stripTypes(source);
  }
  const ts = find('typescript');
  if (ts.sys) return transpile(ts, file, source, asModule);
  const tsc = path.join(find.resolve('typescript/package.json'), '../bin/tsc');
  const outDir = fs.mkdtempSync(path.join(shelf, 'tsc-'));
  try {
    return runCompiler(tsc, file, asModule, outDir);
  } finally {
    fs.rmSync(outDir, { recursive: true });
  }
}

/**
 * Loading the compiler takes far longer than a run, so its output is kept.
 * @param {string} file
 * @param {string} source
 * @param {boolean} asModule
 * @param {string} shelf
 */
function javaScriptOf(file, source, asModule, shelf) {
  if (!/\.([cm]?ts|tsx)$/.test(file)) return source;
  const key = crypto.createHash('sha256').update(`${file}\0${asModule}\0${source}`).digest('hex');
  const kept = path.join(shelf, `${key}.js`);
  if (!fs.existsSync(kept)) {
    fs.writeFileSync(`${kept}.part`, removeTypes(file, source, asModule, shelf));
    fs.renameSync(`${kept}.part`, kept);
  }
  return fs.readFileSync(kept, 'utf8');
}

/**
 * Throws for a syntax error. Where nothing says which kind of module the file is, it is the kind
 * that it parses as.
 * @param {string} file
 * @param {Options} options
 * @returns {Compiled}
 */
function compile(file, { shelf, ending, importer }) {
  const text = fs.readFileSync(file, 'utf8').replace(/^\uFEFF/, '');
  // The ending comes after the compiler, so that a timed run finds what the build has compiled.
  const sourceAs = (/** @type {boolean} */ asModule) =>
    javaScriptOf(file, text, asModule, shelf) + ending;
  const kind = /\.([cm]?)[jt]sx?$/.exec(file)?.[1];
  let failure;
  if (kind === 'c' || (kind !== 'm' && !holdsModules(path.dirname(file)))) {
    const source = sourceAs(false);
    try {
      const settings = { filename: file, importModuleDynamically: importer };
      return { source, wrapper: vm.compileFunction(source, PARAMETERS, settings) };
    } catch (error) {
      if (kind === 'c') throw error;
      failure = error;
    }
  }
  const source = sourceAs(true);
  try {
    new vm.SourceTextModule(source, { identifier: file });
  } catch (error) {
    throw failure && !/\b(import|export|await)\b/.test(String(failure)) ? failure : error;
  }
  return { source };
}

module.exports = { compile };
