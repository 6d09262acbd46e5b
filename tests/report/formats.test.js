// SARIF against its schema, Markdown through a renderer, and GitHub's workflow commands.
'use strict';

const assert = require('node:assert');
const fs = require('node:fs');
const path = require('node:path');
const { test } = require('node:test');
const Ajv = require('ajv/dist/2020');
const addFormats = require('ajv-formats');
const markdown = require('markdown-it')({ html: true, linkify: true });
const { HOSTILE, Project, slip } = require('./project.js');

const schema = fs.readFileSync(
  path.join(__dirname, 'node_modules/@microsoft/sarif-multitool-ts/assets/sarif-2.1.0.schema.json'),
  'utf8',
);
const validate = addFormats(new Ajv({ strict: false, unicodeRegExp: false })).compile(
  JSON.parse(schema.trim()),
);

function sarifOf(project, status, ...words) {
  project.darn(status, ...words, '--sarif', 'out.sarif');
  const log = JSON.parse(project.read('out.sarif'));
  assert.ok(validate(log), JSON.stringify(validate.errors));
  const [run] = log.runs;
  for (const { ruleId, ruleIndex } of run.results)
    assert.strictEqual(run.tool.driver.rules[ruleIndex].id, ruleId);
  return run;
}

const rulesOf = (run) => run.results.map((result) => result.ruleId);
const fixing = (name) => ['fix', name, '--cases', 'cases', '--first'];

function replace(bytes, { deletedRegion: region, insertedContent: content }) {
  const lines = bytes.toString().split(/(?<=\n)/);
  const offsetOf = (line, column) =>
    Buffer.byteLength(
      lines.slice(0, line - 1).join('') + [...(lines[line - 1] ?? '')].slice(0, column - 1).join(''),
    );
  const start = region.byteOffset ?? offsetOf(region.startLine, region.startColumn);
  const end = content.binary
    ? start + region.byteLength
    : offsetOf(region.endLine, region.endColumn);
  const inserted = content.binary ? Buffer.from(content.binary, 'base64') : Buffer.from(content.text);
  return Buffer.concat([bytes.subarray(0, start), inserted, bytes.subarray(end)]);
}

for (const [comment, encoding] of [['é 🧵'], ['é', 'latin1']])
  test(`a SARIF fix gives the bytes that --apply does, in ${encoding ?? 'UTF-8'}`, () => {
    const name = 'my âge.py';
    const project = slip(name, comment, encoding);
    const before = project.read(name, null);
    const [result] = sarifOf(project, 0, ...fixing(name), '--apply').results;
    const endColumn = [...project.read(name, encoding).split('\n')[1]].length + 1;
    assert.deepStrictEqual(result.locations[0].physicalLocation.region, {
      startLine: 2,
      startColumn: 1,
      endLine: 2,
      endColumn,
    });
    const [change] = result.fixes[0].artifactChanges;
    assert.strictEqual(change.artifactLocation.uri, 'my%20%C3%A2ge.py');
    assert.deepStrictEqual(change.replacements.reduceRight(replace, before), project.read(name, null));
    assert.notDeepStrictEqual(before, project.read(name, null));
  });

test('every command gives valid SARIF, also when it cannot work', () => {
  const median = new Project('median');
  assert.deepStrictEqual(rulesOf(sarifOf(median, 1, 'check')), ['failure', 'failure']);
  assert.ok(rulesOf(sarifOf(median, 0, 'locate')).includes('suspicious-line'));
  median.write('fix.diff', JSON.parse(median.darn(0, 'fix', '--first', '--json').stdout).patches[0].diff);
  assert.deepStrictEqual(rulesOf(sarifOf(median, 0, 'check', 'fix.diff')), []);
  assert.deepStrictEqual(rulesOf(sarifOf(median, 0, 'explain', 'fix.diff')), ['changed-behaviour']);
  assert.ok(rulesOf(sarifOf(new Project('mid'), 1, 'relations')).includes('violated-relation'));

  median.write('median.c', 'int main(void) {');
  const [invocation] = sarifOf(median, 3, 'fix').invocations;
  assert.strictEqual(invocation.executionSuccessful, false);
  assert.match(invocation.toolExecutionNotifications[0].message.text, /does not build/);
});

test('a failing test is placed at its title', () => {
  for (const [example, uri, title] of [
    ['shipping', 'test_shipping.py', /def test_at_the_limit/],
    ['pages', 'test/pages.test.js', /^(test|it)\(/],
  ]) {
    const project = new Project(example);
    const place = sarifOf(project, 1, 'check').results[0].locations[0].physicalLocation;
    assert.strictEqual(place.artifactLocation.uri, uri);
    assert.match(project.read(uri).split('\n')[place.region.startLine - 1], title);
  }
});

test("users' text stays text in Markdown and in annotations", () => {
  const name = 'a,b:<i>*c*.py';
  const project = slip(name, HOSTILE);
  const { stdout } = project.darn(0, ...fixing(name), '--markdown', 'out.md', '--github');

  const html = markdown.render(project.read('out.md'));
  assert.doesNotMatch(html, /<(img|a|i|em|script)\b/);
  assert.ok(!html.includes('\x1b'));
  assert.match(html, /<code class="language-diff">[^<]*\+print.* &gt;= 18\) {2}# &lt;\/script/);
  assert.match(html, /<h5>use &gt;= in place of &gt;<\/h5>/);

  const commands = stdout.split('\n').filter((line) => /^\s*::/.test(line));
  assert.strictEqual(commands.length, 1);
  assert.match(commands[0], /^::error title=[^,]*,file=a%2Cb%3A<i>\*c\*\.py,line=2::use >=/);
  const rest = stdout.replace(commands[0], '');
  assert.ok(!rest.includes('##[') && !stdout.includes('\x1b'), stdout);
});

test('with --hint no report gives the patch away', () => {
  const project = slip('age.py', '');
  const files = ['--html', 'out.html', '--sarif', 'out.sarif', '--markdown', 'out.md'];
  const { stdout } = project.darn(0, ...fixing('age.py'), '--hint', '--github', ...files);
  for (const text of [stdout, ...['html', 'sarif', 'md'].map((end) => project.read(`out.${end}`))]) {
    assert.match(text, /a wrong operator/);
    assert.doesNotMatch(text, /(>|&gt;)=( 18| in place|<)/);
  }
});

test('a report that cannot be written, or would replace a source, is refused at once', () => {
  const project = slip('age.py', '');
  const before = project.read('age.py');
  for (const [flags, reason] of [
    [['--html', 'missing/out.html'], /missing/],
    [['--sarif', 'cases'], /cases/],
    [['--markdown', 'age.py'], /is no report/],
    [['--html', 'out', '--sarif', './out'], /both name/],
  ]) {
    const { stderr } = project.darn(2, ...fixing('age.py'), ...flags);
    assert.match(stderr, reason);
    assert.doesNotMatch(stderr, /^found/m);
  }
  assert.strictEqual(project.read('age.py'), before);
});
