exports.holds = (low, high, value) => low <= value && value < high;
