const { scale: enlarge } = require('./rates.js');

class Square {
  area(side) {
    return side * side;
  }
}

class Strip {
  area(side) {
    return enlarge(side);
  }
}

function isEven(count) {
  return count === 0 || isOdd(count - 1);
}

function isOdd(count) {
  return count !== 0 && isEven(count - 1);
}

function expensive() {
  return 42;
}

let cache;
function cached() {
  return (cache ??= expensive());
}

function atLoad() {
  return 7;
}

const loaded = atLoad();

module.exports = { Square, Strip, isEven, cached, loaded };
