#define RATE 2
#define STEP 1

int scale(int value);
int shift(int value);
