// Prints the area that two rectangles share. Each is given as: left bottom right top.
#include <stdio.h>

struct rectangle {
    int left, bottom, right, top;
};

static int smaller(int a, int b) {
    return a < b ? a : b;
}

static int larger(int a, int b) {
    return a > b ? a : b;
}

static int shared_area(struct rectangle a, struct rectangle b) {
    int width = smaller(a.right, b.right) - larger(a.left, b.left);
    int height = smaller(a.top, b.top) - larger(a.bottom, b.left);
    if (width <= 0 || height <= 0)
        return 0;
    return width * height;
}

static int read_rectangle(struct rectangle *r) {
    return scanf("%d %d %d %d", &r->left, &r->bottom, &r->right, &r->top) == 4;
}

int main(void) {
    struct rectangle a, b;
    if (!read_rectangle(&a) || !read_rectangle(&b))
        return 1;
    printf("%d\n", shared_area(a, b));
    return 0;
}
