// The pages of --html, in Chromium. With SCREENSHOTS set to a folder, each is also pictured there.
/* global axe, document, getComputedStyle */
'use strict';

const assert = require('node:assert');
const { execFileSync } = require('node:child_process');
const path = require('node:path');
const { after, before, test } = require('node:test');
const { pathToFileURL } = require('node:url');
const { source: axeSource } = require('axe-core');
const { chromium } = require('playwright-core');
const { HOSTILE, Project, slip } = require('./project.js');

let browser;
before(async () => {
  const executablePath = execFileSync('sh', ['-c', 'command -v chromium']).toString().trim();
  browser = await chromium.launch({ executablePath });
});
after(() => browser.close());

// Opens the report, which must be accessible in both themes and ask for nothing but itself.
async function open(name, project, status, ...words) {
  project.darn(status, ...words, '--html', 'out.html');
  const page = await browser.newPage({ offline: true });
  const events = [];
  for (const kind of ['request', 'dialog', 'pageerror', 'console'])
    page.on(kind, () => events.push(kind));
  await page.goto(pathToFileURL(project.path('out.html')).href);
  assert.deepStrictEqual(events, ['request']);
  await page.evaluate(axeSource);
  for (const colorScheme of ['dark', 'light']) {
    await page.emulateMedia({ colorScheme });
    await page.waitForSelector(`html[data-theme=${colorScheme}]`);
    const { violations } = await page.evaluate(() => axe.run({ preload: false }));
    assert.deepStrictEqual(
      violations.flatMap(({ id, nodes }) => nodes.map(({ html }) => `${colorScheme} ${id}: ${html}`)),
      [],
    );
    if (process.env.SCREENSHOTS)
      await page.screenshot({
        path: path.join(process.env.SCREENSHOTS, `${name}-${colorScheme}.png`),
        fullPage: true,
      });
  }
  return page;
}

test('a fix shows its patch, its relations and the shaded source, by keyboard too', async () => {
  const page = await open('fix', new Project('mid'), 0, 'fix');
  assert.strictEqual(await page.locator('h3').first().textContent(), 'use x in place of y');
  assert.deepStrictEqual(await page.locator('.sortable tbody th').allTextContents(), [
    'MR1',
    'MR2',
    'MR3',
  ]);
  const background = () => page.evaluate(() => getComputedStyle(document.body).backgroundColor);
  const light = await background();
  await page.keyboard.press('Tab');
  await page.keyboard.press('Enter');
  assert.notStrictEqual(await background(), light);

  await page.keyboard.press('Tab');
  await page.keyboard.press('Enter');
  assert.match(await page.locator(':target').textContent(), /m = y;/);
  const scores = (await page.locator('.hot .score').allTextContents()).map(Number);
  assert.strictEqual(Number(await page.locator(':target .score').textContent()), Math.max(...scores));
});

test('an explanation plots the changed inputs inside its boundary', async () => {
  const project = new Project('shipping');
  project.write(
    'fix.diff',
    '--- a/shipping.py\n+++ b/shipping.py\n@@ -3 +3 @@\n-    if total > 50:\n+    if total > 20:\n',
  );
  const page = await open('explain', project, 0, 'explain', 'fix.diff');
  const centres = (selector) =>
    page.locator(selector).evaluateAll((all) =>
      all.map((shape) => shape.getBBox()).map(({ x, width }) => x + width / 2),
    );
  const [low, high] = await centres('svg .boundary');
  const changed = await centres('.point.changed');
  assert.ok(changed.length > 5 && changed.every((x) => x > low - 1 && x < high + 1));
  const unchanged = await centres('.point.unchanged');
  assert.ok(unchanged.length > 5 && unchanged.every((x) => x < low + 1 || x > high - 1));

  await page.locator('svg').press('ArrowRight');
  assert.match(await page.locator('output').textContent(), /^postage\(\d+\): 5 → 0$/);
});

test('a batch can be sorted and filtered', async () => {
  const names = ['1-right', '2-slip', '3-prompts', '4-broken'].map((name) => `submissions/${name}.c`);
  const page = await open('batch', new Project('class'), 1, 'batch', ...names, '--cases', 'tests');
  const shown = () => page.locator('#submissions tbody th:visible').allTextContents();
  assert.match(await page.locator('.common').textContent(), /use <= in place of </);
  await page.getByRole('button', { name: 'Passed' }).press('Enter');
  assert.deepStrictEqual((await shown()).slice(2), [names[1], names[0]]);
  await page.keyboard.press('Enter');
  assert.deepStrictEqual((await shown()).slice(0, 2), [names[0], names[1]]);
  await page.getByRole('searchbox').fill('broken');
  assert.deepStrictEqual(await shown(), [names[3]]);
});

test('markup in source, names and output shows as text', async () => {
  const name = '<b id=b>.py';
  const project = slip(name, HOSTILE);
  const shown = HOSTILE.replace('\x1b', '\\x1b');
  const fix = await open('markup', project, 0, 'fix', name, '--cases', 'cases', '--first');
  assert.ok((await fix.locator('.diff').textContent()).includes(shown));

  project.write(name, `print(${JSON.stringify(HOSTILE)})\n`);
  const check = await open('output', project, 1, 'check', '--program', name, '--cases', 'cases');
  assert.ok((await check.locator('main').textContent()).includes(shown));
  for (const page of [fix, check]) assert.strictEqual(await page.locator('img, #b').count(), 0);
});
