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

static TypeMismatch address_mismatch(const Type *wanted, const Type *found) {
    if (!wanted->target || !found->target)
        return wanted->kind == found->kind ? MISMATCH_NONE : MISMATCH_TOTAL;
    if (type_equal(wanted->target, found->target))
        return MISMATCH_NONE;
    return wanted->target->kind == TYPE_VOID || found->target->kind == TYPE_VOID
               ? MISMATCH_CONVERTED
               : MISMATCH_TOTAL;
}

TypeMismatch type_mismatch(const Type *wanted, const Type *found) {
    if (wanted->kind == TYPE_UNKNOWN || found->kind == TYPE_UNKNOWN)
        return MISMATCH_UNKNOWN;
    if (type_equal(wanted, found))
        return MISMATCH_NONE;
    if (type_is_address(wanted) && type_is_address(found))
        return address_mismatch(wanted, found);
    if (type_is_number(wanted) && type_is_number(found)) {
        bool alike =
            wanted->kind == found->kind && type_is_character(wanted) == type_is_character(found);
        return alike ? MISMATCH_RESIZED : MISMATCH_CONVERTED;
    }
    bool is_flag = (wanted->kind == TYPE_BOOLEAN && found->kind == TYPE_INTEGER) ||
                   (wanted->kind == TYPE_INTEGER && found->kind == TYPE_BOOLEAN);
    return is_flag ? MISMATCH_AS_TRUTH : MISMATCH_TOTAL;
}
