#include "lang/c/types.h"

#include <limits.h>

const Type c_void = {TYPE_VOID, "void"};
const Type c_char = {TYPE_INTEGER, "char", 1, .is_unsigned = CHAR_MIN == 0};
const Type c_int = {TYPE_INTEGER, "int", 4};
const Type c_unsigned = {TYPE_INTEGER, "unsigned int", 4, .is_unsigned = true};
const Type c_long = {TYPE_INTEGER, "long", 8};
const Type c_unsigned_long = {TYPE_INTEGER, "unsigned long", 8, .is_unsigned = true};
static const Type c_float = {TYPE_REAL, "float", 4};
const Type c_double = {TYPE_REAL, "double", 8};
const Type c_pointer = {TYPE_POINTER, "void *", 8, .target = &c_void};
const Type c_string = {TYPE_POINTER, "char *", 8, .target = &c_char};

Scalar c_scalar(const Type *type) {
    static const Scalar integers[] = {
        [1] = SCALAR_INT8, [2] = SCALAR_INT16, [4] = SCALAR_INT32, [8] = SCALAR_INT64};
    switch (type->kind) {
    case TYPE_BOOLEAN: return SCALAR_BOOL;
    case TYPE_INTEGER:
        return type->size <= 8 && integers[type->size] ? integers[type->size] + type->is_unsigned
                                                       : SCALAR_NONE;
    case TYPE_REAL:
        return type->size == 4 ? SCALAR_FLOAT : type->size == 8 ? SCALAR_DOUBLE : SCALAR_NONE;
    case TYPE_POINTER:
    case TYPE_ARRAY: return SCALAR_UINT64;
    default: return SCALAR_NONE;
    }
}

const Type *c_promoted(const Type *type) {
    if (type_is_address(type))
        return type;
    switch (c_scalar(type)) {
    case SCALAR_NONE: return type;
    case SCALAR_UINT32: return &c_unsigned;
    case SCALAR_INT64: return &c_long;
    case SCALAR_UINT64: return &c_unsigned_long;
    case SCALAR_FLOAT: return &c_float;
    case SCALAR_DOUBLE: return &c_double;
    default: return &c_int;
    }
}

const Type *c_common(const Type *a, const Type *b) {
    a = c_promoted(a);
    b = c_promoted(b);
    if (!c_scalar(a) || !c_scalar(b))
        return c_scalar(a) ? b : a;
    return c_scalar(a) > c_scalar(b) ? a : b;
}

const Type *c_pointer_to(Arena *arena, const Type *target) {
    Type *type = NEW(arena, Type);
    *type = (Type){TYPE_POINTER, format(arena, "%s *", target->name), 8, .target = target};
    return type;
}

// libclang puts the `const` of the elements on their array.
const Type *c_decayed(Arena *arena, const Type *array) {
    if (!array->is_constant || array->target == &type_boolean)
        return c_pointer_to(arena, array->target);
    Type *element = arena_copy(arena, array->target, sizeof *element);
    element->is_constant = true;
    return c_pointer_to(arena, element);
}

typedef struct {
    CTypeTable *table;
    Type *record;
} FieldVisit;

static enum CXVisitorResult add_field(CXCursor cursor, CXClientData data) {
    FieldVisit *visit = data;
    const Clang *clang = visit->table->clang;
    Arena *arena = visit->table->arena;
    CXType type = clang->getCursorType(cursor);
    long long bits = clang->Cursor_getOffsetOfField(cursor);
    Symbol *field = NEW(arena, Symbol);
    *field = (Symbol){
        .kind = SYMBOL_FIELD,
        .name = clang_take_string(clang, arena, clang->getCursorSpelling(cursor)),
        .type = c_type_from_clang(visit->table, type),
        .is_read_only = clang->isConstQualifiedType(type),
        .is_hidden =
            bits < 0 || clang->Cursor_isBitField(cursor) || clang->isVolatileQualifiedType(type),
        .offset = (uint64_t)bits / CHAR_BIT,
    };
    if (clang->Cursor_isBitField(cursor)) {
        field->bit_offset = (uint8_t)(bits % CHAR_BIT);
        field->bit_width = (uint8_t)clang->getFieldDeclBitWidth(cursor);
    }
    if (field->name.size && !str_contains(field->name, STR("("))) {
        array_push(arena, &visit->record->members, field);
        return CXVisit_Continue;
    }
    // The members of an anonymous struct or union are named as the record's own.
    array_each (inner, &field->type->members) {
        Symbol *member = arena_copy(arena, *inner, sizeof *member);
        member->offset += field->offset;
        member->is_hidden |= field->is_hidden;
        array_push(arena, &visit->record->members, member);
    }
    return CXVisit_Continue;
}

static void add_parameters(CTypeTable *table, CXType from, Type *type) {
    const Clang *clang = table->clang;
    type->target = c_type_from_clang(table, clang->getResultType(from));
    type->is_variadic = clang->isFunctionTypeVariadic(from);
    for (int i = 0; i < clang->getNumArgTypes(from); i++) {
        Symbol *parameter = NEW(table->arena, Symbol);
        parameter->type = c_type_from_clang(table, clang->getArgType(from, (unsigned)i));
        array_push(table->arena, &type->members, parameter);
    }
}

static TypeKind kind_of(enum CXTypeKind kind) {
    if (kind >= CXType_Char_U && kind <= CXType_Int128)
        return TYPE_INTEGER;
    switch (kind) {
    case CXType_Void: return TYPE_VOID;
    case CXType_Enum: return TYPE_INTEGER;
    case CXType_Float:
    case CXType_Double:
    case CXType_LongDouble: return TYPE_REAL;
    case CXType_Pointer: return TYPE_POINTER;
    case CXType_ConstantArray:
    case CXType_IncompleteArray:
    case CXType_VariableArray: return TYPE_ARRAY;
    case CXType_Record: return TYPE_RECORD;
    case CXType_FunctionProto:
    case CXType_FunctionNoProto: return TYPE_FUNCTION;
    default: return TYPE_OTHER;
    }
}

static void describe(CTypeTable *table, CXType from, Type *type) {
    const Clang *clang = table->clang;
    type->kind = kind_of(from.kind);
    type->is_constant = clang->isConstQualifiedType(from);
    // libclang crashes when asked for the size of a placeholder, such as a built-in function's
    // type.
    bool has_size = type->kind != TYPE_FUNCTION && type->kind != TYPE_OTHER;
    long long size = has_size ? clang->Type_getSizeOf(from) : 0;
    type->size = size > 0 ? (uint64_t)size : 0;
    if (from.kind == CXType_Enum)
        from =
            clang->getCanonicalType(clang->getEnumDeclIntegerType(clang->getTypeDeclaration(from)));
    type->is_unsigned = from.kind >= CXType_Char_U && from.kind <= CXType_UInt128;
    if (type->kind == TYPE_POINTER) {
        type->target = c_type_from_clang(table, clang->getPointeeType(from));
        type->name = format(table->arena, "%s *", type->target->name);
    } else if (type->kind == TYPE_ARRAY) {
        type->target = c_type_from_clang(table, clang->getArrayElementType(from));
    } else if (type->kind == TYPE_RECORD) {
        clang->Type_visitFields(from, add_field, &(FieldVisit){table, type});
    } else if (type->kind == TYPE_FUNCTION) {
        add_parameters(table, from, type);
    }
}

const Type *c_type_from_clang(CTypeTable *table, CXType type) {
    const Clang *clang = table->clang;
    type = clang->getCanonicalType(type);
    if (type.kind == CXType_Invalid || type.kind == CXType_Dependent)
        return &type_unknown;
    if (type.kind == CXType_Bool)
        return &type_boolean;
    Str name = clang_take_string(clang, table->arena, clang->getTypeSpelling(type));
    Type *known = map_get(&table->by_spelling, name);
    if (known)
        return known;
    known = NEW(table->arena, Type);
    map_put(table->arena, &table->by_spelling, name, known);
    str_skip(&name, "const ");
    str_skip(&name, "volatile ");
    known->name = name.data;
    describe(table, type, known);
    return known;
}
