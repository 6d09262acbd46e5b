const [x1, y1, x2, y2] = require('fs').readFileSync(0, 'utf8').split(/\s+/).filter(Boolean).map(Number);
const across = Math.abs(x2 - x1);
const down = Math.abs(y2 - x1);
console.log(across + down);
