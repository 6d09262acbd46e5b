// parse.cjs NODE_MODULES FILE...: prints what the compilers that test runners use find wrong.
const fs = require('node:fs');

const [modules, ...files] = process.argv.slice(2);
const babel = require(`${modules}/@babel/parser`);
const esbuild = require(`${modules}/esbuild`);
const ts = require(`${modules}/typescript`);

for (const file of files) {
  const text = fs.readFileSync(file, 'utf8');
  const isTyped = file.endsWith('.tsx');
  try {
    babel.parse(text, {
      sourceType: 'unambiguous',
      allowReturnOutsideFunction: true,
      plugins: isTyped ? ['typescript', 'decorators-legacy', 'jsx'] : [],
    });
    esbuild.transformSync(text, { loader: isTyped ? 'tsx' : 'js' });
    if (!isTyped) continue;
    const source = ts.createSourceFile(file, text, ts.ScriptTarget.Latest);
    for (const found of source.parseDiagnostics) console.log(file, found.start, found.messageText);
    if (source.checkJsDirective?.enabled !== false) console.log(file, 'would be type-checked');
  } catch (error) {
    console.log(file, error.message, text.slice(error.pos - 80, error.pos + 40));
  }
}
