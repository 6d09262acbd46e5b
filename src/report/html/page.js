// The page is whole without this. It adds the choice of theme, sorting, filtering, and a way to
// walk through a plot.
'use strict';

/** @param {HTMLElement} button */
function offerThemes(button) {
  const choose = (/** @type {boolean} */ isDark) => {
    document.documentElement.dataset.theme = isDark ? 'dark' : 'light';
    button.ariaPressed = String(isDark);
  };
  const preference = matchMedia('(prefers-color-scheme: dark)');
  choose(preference.matches);
  preference.addEventListener('change', () => choose(preference.matches));
  button.addEventListener('click', () => choose(button.ariaPressed !== 'true'));
  button.hidden = false;
}

const collator = new Intl.Collator('en', { numeric: true });

/**
 * @param {HTMLTableElement} table
 * @param {HTMLTableCellElement} heading
 */
function sortBy(table, heading) {
  const sign = heading.ariaSort === 'ascending' ? -1 : 1;
  for (const other of table.rows[0].cells) other.ariaSort = null;
  heading.ariaSort = sign > 0 ? 'ascending' : 'descending';
  const keyed = [...table.tBodies[0].rows].map((row) => {
    const cell = row.cells[heading.cellIndex];
    return { row, key: cell.dataset.value ?? cell.textContent ?? '' };
  });
  const isNumeric = keyed.every(({ key }) => !Number.isNaN(Number(key)));
  keyed.sort(
    (a, b) => sign * (isNumeric ? Number(a.key) - Number(b.key) : collator.compare(a.key, b.key)),
  );
  for (const { row } of keyed) table.tBodies[0].append(row);
}

/** @param {HTMLTableElement} table */
function offerSorting(table) {
  for (const heading of table.rows[0].cells) {
    const button = document.createElement('button');
    button.append(...heading.childNodes);
    button.addEventListener('click', () => sortBy(table, heading));
    heading.append(button);
  }
}

/** @param {HTMLInputElement} input */
function offerFilter(input) {
  input.addEventListener('input', () => {
    const wanted = input.value.toLowerCase();
    for (const row of document.querySelectorAll('#submissions tbody tr'))
      row.toggleAttribute('hidden', !row.textContent?.toLowerCase().includes(wanted));
  });
  input.hidden = false;
}

/** @type {Record<string, [number, number]>} */
const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };

/** @param {SVGGraphicsElement} point */
function centreOf(point) {
  const { x, y, width, height } = point.getBBox();
  return [x + width / 2, y + height / 2];
}

/**
 * The nearest point in a direction, where a step aside counts double.
 * @param {SVGGraphicsElement[]} points
 * @param {SVGGraphicsElement} from
 * @param {[number, number]} direction
 */
function neighbour(points, from, [right, down]) {
  const [fromX, fromY] = centreOf(from);
  let best = { point: from, distance: Infinity };
  for (const point of points) {
    const [x, y] = centreOf(point);
    const ahead = (x - fromX) * right + (y - fromY) * down;
    const distance = ahead + 2 * Math.abs((x - fromX) * down + (y - fromY) * right);
    if (ahead > 0.5 && distance < best.distance) best = { point, distance };
  }
  return best.point;
}

/**
 * @param {SVGSVGElement} plot
 * @param {Element} readout
 */
function offerWalk(plot, readout) {
  const points = [...plot.querySelectorAll('path')].filter((path) => path.matches('.point'));
  /** @type {SVGGraphicsElement | undefined} */
  let current;
  const show = (/** @type {SVGGraphicsElement} */ point) => {
    current?.classList.remove('current');
    (current = point).classList.add('current');
    readout.textContent = point.textContent;
  };
  for (const point of points) point.addEventListener('pointerenter', () => show(point));
  plot.addEventListener('keydown', (event) => {
    if (!(event.key in ARROWS)) return;
    event.preventDefault();
    const first = points.find((point) => point.matches('.changed')) ?? points[0];
    show(current ? neighbour(points, current, ARROWS[event.key]) : first);
  });
  readout.textContent = 'Point at an input, or use the arrow keys.';
}

for (const button of document.querySelectorAll('button')) offerThemes(button);
for (const input of document.querySelectorAll('input')) offerFilter(input);
for (const table of document.querySelectorAll('table'))
  if (table.matches('.sortable')) offerSorting(table);
for (const plot of document.querySelectorAll('svg'))
  if (plot.nextElementSibling) offerWalk(plot, plot.nextElementSibling);
