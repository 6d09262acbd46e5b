const assert = require('node:assert');
const shapes = require('../shapes.js');

const measure = (kind) => new shapes[kind]()['ar' + 'ea'](3);

it('square', () => assert.equal(measure('Square'), 9));
it('strip', () => assert.equal(measure('Strip'), 6));
it('even', () => assert.ok(shapes.isEven(2)));
it('first', () => assert.equal(shapes.cached(), 42));
it('second', () => assert.equal(shapes.cached(), 42));
it('loaded', () => assert.equal(shapes.loaded, 7));
