// Twice the area of a triangle.
const [ax, ay, bx, by, cx, cy] = require('fs').readFileSync(0, 'utf8').split(/\s+/).filter(Boolean).map(Number);
const cross = (bx - ax) * (cy - ay) + (cx - ax) * (by - ay);
console.log(Math.abs(cross));
