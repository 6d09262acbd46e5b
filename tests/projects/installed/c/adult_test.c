#include <assert.h>

int is_adult(int age);

int main(void) {
    assert(!is_adult(17));
    assert(is_adult(18));
    assert(is_adult(40));
    return 0;
}
