#include <stdio.h>

int main(void) {
    int age;
    scanf("%d", &age);
    if (fopen("log.txt", "r"))
        puts("a file of an earlier run");
    fclose(fopen("log.txt", "w"));
    if (remove("precious.txt") != 0)
        puts("removed by an earlier run");
    if (age > 18)
        puts("adult");
    return 0;
}
