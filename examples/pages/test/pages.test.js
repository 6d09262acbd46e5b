const assert = require("node:assert");
const test = require("node:test");
const { pageCount } = require("../pages");

test("an empty list has no page", () => assert.strictEqual(pageCount(0, 10), 0));
test("full pages", () => assert.strictEqual(pageCount(30, 10), 3));
test("one item to a page", () => assert.strictEqual(pageCount(4, 1), 4));
test("one more item needs one more page", () => assert.strictEqual(pageCount(31, 10), 4));
test("a short list has a page", () => assert.strictEqual(pageCount(2, 25), 1));
