#include <stdio.h>

void main()
{
    char line[80];
    int i, spaces = 0;
    gets(line);
    for (i = 1; i < strlen(line); i++)
        if (line[i] == ' ')
            spaces++;
    printf("%d\n", spaces);
    exit(0);
}
