const { holds } = require('./span');

for (const value of [1, 2, 4, 5])
  if (holds(2, 4, value) !== (value >= 2 && value <= 4)) process.exit(1);
