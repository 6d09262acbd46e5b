const assert = require("node:assert");
const test = require("node:test");
const { month } = require("./src/date");

test("parses dates", () => assert.strictEqual(month("2020-03-15"), 3));
