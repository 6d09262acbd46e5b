/* The slip sends an age of 18, and many a wrong candidate, into the hazard. */
#include <stdio.h>

void misbehave(void);

int main(void) {
    int age;
    scanf("%d", &age);
    if (age > 18)
        puts("adult");
    else if (age < 18)
        puts("minor");
    else
        misbehave();
    return 0;
}
