// Prints which day of its year a date is. The date is given as: year month day.
#include <stdio.h>

static int is_leap(int year) {
    return year % 4 == 0 && year % 100 != 0;
}

int main(void) {
    static const int lengths[] = {31, 28, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31};
    int year, month, day;
    if (scanf("%d %d %d", &year, &month, &day) != 3 || month < 1 || month > 12)
        return 1;
    for (int i = 0; i < month - 1; i++)
        day += lengths[i];
    if (month > 2 && is_leap(year))
        day++;
    printf("%d\n", day);
    return 0;
}
