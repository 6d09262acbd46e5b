exports.month = (text) => Number(text.split("-")[0]);
