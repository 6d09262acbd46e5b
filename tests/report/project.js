// Scratch projects, and the darn that the variable DARN names.
'use strict';

const assert = require('node:assert');
const { spawnSync } = require('node:child_process');
const fs = require('node:fs');
const os = require('node:os');
const path = require('node:path');

const scratch = fs.mkdtempSync(path.join(os.tmpdir(), 'darn-report-'));
process.on('exit', () => fs.rmSync(scratch, { recursive: true }));

// Text that would act, were it taken for HTML, Markdown, a workflow command or a terminal's.
const HOSTILE = '</script><img src=x onerror=alert(1)> ``` [a](b) @all ##[error] \x1b[2J';

class Project {
  constructor(example) {
    this.root = fs.mkdtempSync(path.join(scratch, 'project-'));
    if (example)
      fs.cpSync(path.join(__dirname, '../../examples', example), this.root, { recursive: true });
  }

  path(name) {
    return path.join(this.root, name);
  }

  read(name, encoding = 'utf8') {
    return fs.readFileSync(this.path(name), encoding);
  }

  write(name, text, encoding = 'utf8') {
    fs.mkdirSync(path.dirname(this.path(name)), { recursive: true });
    fs.writeFileSync(this.path(name), text, encoding);
  }

  darn(status, ...words) {
    const ran = spawnSync(process.env.DARN, words, { cwd: this.root, encoding: 'utf8' });
    assert.strictEqual(ran.status, status, `${ran.error ?? ''}${ran.stdout}${ran.stderr}`);
    return ran;
  }
}

// A Python program that compares with > where it should with >=. That line is its second.
function slip(name, comment, encoding) {
  const project = new Project();
  project.write(
    name,
    `# coding: ${encoding ?? 'utf-8'}\nprint(int(input()) > 18)  # ${comment}\n`,
    encoding,
  );
  for (const age of [17, 18, 19]) {
    project.write(`cases/${age}.in`, `${age}\n`);
    project.write(`cases/${age}.out`, age >= 18 ? 'True\n' : 'False\n');
  }
  return project;
}

module.exports = { HOSTILE, Project, slip };
