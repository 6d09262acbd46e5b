#include "sandbox/denial.h"

#include <string.h>

Denial *denials_find(Denials denials, const Denial *like) {
    array_each (denial, &denials)
        if (denial->kind == like->kind && strcmp(denial->place, like->place) == 0)
            return denial;
    return NULL;
}

void denials_add(Arena *arena, Denials *denials, Denial denial) {
    Denial *earlier = denials_find(*denials, &denial);
    if (earlier)
        earlier->count += denial.count;
    else
        array_push(arena, denials, denial);
}
