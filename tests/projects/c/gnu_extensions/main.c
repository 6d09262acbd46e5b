#include <stdio.h>

#define LARGER(a, b) ({ typeof(a) a_ = (a), b_ = (b); a_ > b_ ? a_ : b_; })

__attribute__((noinline)) static int weight(int n) {
    static void *const labels[] = {&&even, &&odd};
    int table[8] = {[0 ... 3] = 1, [4 ... 7] = 2};
    __asm__ volatile("" ::: "memory");
    switch (n) {
    case 0 ... 7:
        return table[n];
    }
    void *next = n < 0 ? &&odd : labels[n & 1];
    goto *next;
even:
    return ({ int half = n / 2; half; });
odd:
    return n ?: 1;
}

int main(void) {
    int a, b;
    scanf("%d %d", &a, &b);
    __int128 wide = (__int128)weight(a) - LARGER(a, b);
    printf("%d\n", __builtin_expect(wide > 0, 1) ? (int)wide : 0);
    return 0;
}
