export const minutesPerDay = 24 + 60;
