const RATE = 2;
const UNUSED = 5;

function scale(value) {
  return value * RATE;
}

module.exports = { scale, UNUSED };
