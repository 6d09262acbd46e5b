total;

add(from, to)
int from, to;
{
    register i;
    for (i = from; i < to; i++)
        total += i;
    return total;
}

main()
{
    int a, b;
    scanf("%d %d", &a, &b);
    printf("%d\n", add(a, b));
    exit(0);
}
