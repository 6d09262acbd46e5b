// Prints the type errors that an edit can affect, as tsc would. A line with a form feed follows,
// and then the errors that the same files have without the edit.
// Arguments: the package `typescript`, a tsconfig.json, and for each edited file its path and that
// of its unedited text.
'use strict';

const { readFileSync } = require('fs');
const { dirname, resolve } = require('path');

const [compiler, tsconfig, ...pairs] = process.argv.slice(2);
/** @type {typeof import('typescript')} */
const ts = require(compiler);
/** @typedef {readonly import('typescript').Diagnostic[]} Diagnostics */
/** @typedef {import('typescript').LanguageService} Service */

/** @type {Map<string, string>} */
const unedited = new Map();
for (let at = 0; at < pairs.length; at += 2) {
  unedited.set(resolve(pairs[at]), readFileSync(pairs[at + 1], 'utf8').replace(/^\uFEFF/, ''));
}
let showsEdit = false;

/**
 * @param {Diagnostics} after
 * @param {Diagnostics} before
 */
function report(after, before) {
  const host = {
    getCanonicalFileName: String,
    getCurrentDirectory: () => process.cwd(),
    getNewLine: () => '\n',
  };
  const texts = [after, before].map((errors) => ts.formatDiagnostics(errors, host));
  process.stdout.write(texts.join('\n\f\n'));
  process.exitCode = after.length ? 1 : 0;
}

/** @param {import('typescript').ParsedCommandLine} config */
function openService(config) {
  const options = { ...config.options, noEmit: true, stripInternal: false };
  return ts.createLanguageService({
    ...ts.sys,
    useCaseSensitiveFileNames: () => true,
    jsDocParsingMode: ts.JSDocParsingMode?.ParseForTypeErrors,
    getCompilationSettings: () => options,
    getProjectReferences: () => config.projectReferences,
    getProjectVersion: () => String(showsEdit),
    getScriptFileNames: () => config.fileNames,
    getScriptVersion: (file) => String(showsEdit && unedited.has(file)),
    getScriptSnapshot: (file) => {
      const text = (showsEdit ? undefined : unedited.get(file)) ?? ts.sys.readFile(file);
      return text === undefined ? undefined : ts.ScriptSnapshot.fromString(text);
    },
    getDefaultLibFileName: ts.getDefaultLibFilePath,
    getCurrentDirectory: () => dirname(tsconfig),
  });
}

/** @param {Service} service */
function sourcesOf(service) {
  return service.getProgram()?.getSourceFiles().map((source) => source.fileName) ?? [];
}

/**
 * @param {Service} service
 * @param {string[]} files
 */
function errorsIn(service, files) {
  return [...new Set(files)]
    .filter((file) => service.getProgram()?.getSourceFile(file))
    .flatMap((file) => [
      ...service.getSyntacticDiagnostics(file),
      ...service.getSemanticDiagnostics(file),
    ]);
}

/**
 * Other files see a file only through its declarations. The order within an inferred union depends
 * on what has been checked, so this comes before any check. It leaves the edit shown.
 * @param {Service} service
 */
function findAffected(service) {
  const declare = (/** @type {string} */ file) => service.getEmitOutput(file, true, true)
    .outputFiles.find((output) => !output.name.endsWith('.map'))?.text;
  const edited = sourcesOf(service).filter((file) => unedited.has(file));
  const declared = edited.map(declare);
  showsEdit = true;
  return edited.every((file, at) => declared[at] !== undefined && declared[at] === declare(file))
    ? edited
    : sourcesOf(service).filter((file) => !file.includes('/node_modules/'));
}

const config = ts.getParsedCommandLineOfConfigFile(tsconfig, {}, {
  ...ts.sys,
  onUnRecoverableConfigFileDiagnostic: (diagnostic) => report([diagnostic], [diagnostic]),
});
if (config) {
  const service = openService(config);
  const faults = service.getCompilerOptionsDiagnostics();
  const after = faults.length ? [] : errorsIn(service, findAffected(service));
  showsEdit = false;
  const before = errorsIn(service, after.flatMap((error) => error.file?.fileName ?? []));
  const shared = [...ts.getConfigFileParsingDiagnostics(config), ...faults];
  report([...shared, ...after], [...shared, ...before]);
}
