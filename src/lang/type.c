#include "lang/type.h"

#include <string.h>

const Type type_unknown = {.kind = TYPE_UNKNOWN, .name = "unknown"};
const Type type_boolean = {.kind = TYPE_BOOLEAN, .name = "_Bool", .size = 1, .is_unsigned = true};

bool type_is_number(const Type *type) {
    return type->kind == TYPE_INTEGER || type->kind == TYPE_REAL;
}

bool type_is_character(const Type *type) {
    return type->kind == TYPE_INTEGER && type->size == 1;
}

bool type_is_address(const Type *type) {
    return type->kind == TYPE_POINTER || type->kind == TYPE_ARRAY;
}

bool type_equal(const Type *a, const Type *b) {
    return a == b || (a->kind == b->kind && strcmp(a->name, b->name) == 0);
}

static double address_mismatch(const Type *wanted, const Type *found) {
    if (!wanted->target || !found->target)
        return wanted->kind == found->kind ? 0 : -1;
    if (type_equal(wanted->target, found->target))
        return 0;
    return wanted->target->kind == TYPE_VOID || found->target->kind == TYPE_VOID ? 1 : -1;
}

double type_mismatch(const Type *wanted, const Type *found) {
    if (wanted->kind == TYPE_UNKNOWN || found->kind == TYPE_UNKNOWN)
        return 0.4;
    if (type_equal(wanted, found))
        return 0;
    if (type_is_address(wanted) && type_is_address(found))
        return address_mismatch(wanted, found);
    if (type_is_number(wanted) && type_is_number(found)) {
        bool alike =
            wanted->kind == found->kind && type_is_character(wanted) == type_is_character(found);
        return alike ? 0.3 : 1;
    }
    bool is_flag = (wanted->kind == TYPE_BOOLEAN && found->kind == TYPE_INTEGER) ||
                   (wanted->kind == TYPE_INTEGER && found->kind == TYPE_BOOLEAN);
    return is_flag ? 1.5 : -1;
}
