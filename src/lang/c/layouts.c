#include "lang/c/layouts.h"

#include "lang/c/types.h"
#include "layout.h"

#include <limits.h>

const char c_layout_declarations[] =
    "struct darn_layout { int darn_kind, darn_flags, darn_count; long darn_size;\n"
    "const struct darn_layout *darn_inner; const char *darn_name;\n"
    "int darn_length, darn_capacity, darn_offset, darn_width; };\n"
    "struct darn_function { int darn_site, darn_parameters, darn_globals, darn_fixed,\n"
    "darn_repeats; "
    "const struct darn_layout *darn_members; };\n";

typedef struct {
    Layout layout;
    size_t inner; // in place of the layout's
} Entry;

typedef struct {
    Arena *arena;
    Array(Entry) entries;
    Map by_name; // of indexes
} Table;

const char *c_type_name(Arena *arena, const Type *type) {
    Str name = str_of(type->name);
    bool is_unnamed = str_contains_any(name, "(unnamed |(anonymous ");
    return is_unnamed ? str_terminated(arena, str_before(name, " ")) : type->name;
}

// The C library keeps its own names to itself, and what it holds in them is no part of a call.
static bool is_foreign(const Type *type) {
    return type->kind == TYPE_RECORD &&
           str_starts_with_any(str_of(type->name),
                               "struct __|struct _IO_|struct re_pattern_buffer|pthread_|sem_t");
}

static bool is_plain_number(const Type *type) {
    return type->size > 0 && (type->kind == TYPE_INTEGER || type->kind == TYPE_REAL);
}

static uint64_t first_bit(const Symbol *member) {
    return member->offset * CHAR_BIT + member->bit_offset;
}

bool c_can_build(const Type *type) {
    while (type_is_address(type))
        type = type->target;
    bool is_union = type->members.count > 1 && first_bit(array_last(&type->members)) == 0;
    return type->kind == TYPE_BOOLEAN || is_plain_number(type) ||
           (type->kind == TYPE_RECORD && type->size > 0 && !is_union && !is_foreign(type));
}

static size_t reserve(Table *table, size_t count) {
    for (size_t i = 0; i < count; i++)
        array_push(table->arena, &table->entries, (Entry){0});
    return table->entries.count - count;
}

static size_t layout_of(Table *table, const Type *type);

static int number_of(Symbols siblings, const Symbol *symbol) {
    for (size_t i = 0; symbol && i < siblings.count; i++)
        if (siblings.items[i] == symbol)
            return (int)i + 1;
    return 0;
}

// The pointer that follows one of its type, and is named as its end. Between records, such a name
// mostly means the last of a list.
static const Symbol *end_of(Symbols siblings, size_t index) {
    const Symbol *next = index + 1 < siblings.count ? siblings.items[index + 1] : NULL;
    return next && next->type->kind == TYPE_POINTER && next->type->target->kind != TYPE_RECORD &&
                   type_equal(next->type, siblings.items[index]->type) &&
                   str_contains_any(next->name, "end|End|limit")
               ? next
               : NULL;
}

static void set_member(Table *table, size_t at, Symbols siblings, size_t index,
                       BufferBounds bounds) {
    const Symbol *symbol = siblings.items[index];
    bool has_siblings = symbol->kind == SYMBOL_FIELD || symbol->is_parameter;
    if (!bounds.length && has_siblings)
        bounds.length = end_of(siblings, index);
    Entry entry = {{LAYOUT_MEMBER, .size = (long)symbol->offset,
                    .name = str_terminated(table->arena, symbol->name),
                    .length = number_of(siblings, bounds.length),
                    .capacity = number_of(siblings, bounds.capacity),
                    .bit_offset = symbol->bit_offset, .bit_width = symbol->bit_width},
                   layout_of(table, symbol->type)};
    table->entries.items[at] = entry;
}

static uint64_t end_bit(const Symbol *member) {
    return first_bit(member) +
           (member->bit_width ? member->bit_width : member->type->size * CHAR_BIT);
}

// Members that overlap become one, of which only the bytes are known. What lies elsewhere in
// another build is left out.
static Symbols shown_members(Arena *arena, const Type *record) {
    Symbols shown = {0};
    array_each (member, &record->members) {
        if ((*member)->varies ||
            ((*member)->type->size == 0 && (*member)->type->kind != TYPE_ARRAY))
            continue;
        const Symbol *first = NULL;
        uint64_t end = end_bit(*member);
        for (; shown.count && end_bit(array_last(&shown)) > first_bit(*member); shown.count--) {
            first = array_last(&shown);
            end = MAX(end, end_bit(first));
        }
        if (!first) {
            array_push(arena, &shown, *member);
            continue;
        }
        Type *bytes = NEW(arena, Type);
        uint64_t size = (end + CHAR_BIT - 1) / CHAR_BIT - first->offset;
        *bytes = (Type){TYPE_OTHER, "union", size};
        Symbol joined = {SYMBOL_FIELD, first->name, bytes, .offset = first->offset};
        array_push(arena, &shown, arena_copy(arena, &joined, sizeof joined));
    }
    return shown;
}

static Entry record_entry(Table *table, const Type *type) {
    Symbols members = shown_members(table->arena, type);
    if (members.count == 1 && members.items[0]->type->kind == TYPE_OTHER)
        return (Entry){{LAYOUT_UNION}};
    Entry entry = {{LAYOUT_RECORD, .count = (int)members.count}, reserve(table, members.count)};
    for (size_t i = 0; i < members.count; i++) {
        const Type *held = members.items[i]->type;
        if (held->size == 0 || (held->kind == TYPE_POINTER && type_equal(held->target, type)))
            entry.layout.flags = LAYOUT_IS_SINGLE;
        set_member(table, entry.inner + i, members, i, buffer_bounds(table->arena, members, i));
    }
    return entry;
}

static Entry describe(Table *table, const Type *type) {
    switch (type->kind) {
    case TYPE_VOID: return (Entry){{LAYOUT_VOID}};
    case TYPE_BOOLEAN: return (Entry){{LAYOUT_BOOLEAN}};
    case TYPE_FUNCTION: return (Entry){{LAYOUT_CODE}};
    case TYPE_POINTER:
        return (Entry){{LAYOUT_POINTER, type->target->is_constant ? LAYOUT_IS_CONSTANT : 0},
                       layout_of(table, type->target)};
    case TYPE_ARRAY:
        if (type->target->size == 0)
            return (Entry){{LAYOUT_INCOMPLETE}};
        return (Entry){{LAYOUT_ARRAY, .count = (int)(type->size / type->target->size)},
                       layout_of(table, type->target)};
    default: break;
    }
    if (is_plain_number(type))
        return (Entry){{type->kind == TYPE_REAL ? LAYOUT_REAL
                        : type->is_unsigned     ? LAYOUT_UNSIGNED
                                                : LAYOUT_SIGNED,
                        type_equal(type, &c_char) ? LAYOUT_IS_CHARACTER : 0}};
    if (is_foreign(type) || type->size == 0)
        return (Entry){{is_foreign(type) ? LAYOUT_FOREIGN : LAYOUT_INCOMPLETE}};
    return type->kind == TYPE_RECORD ? record_entry(table, type) : (Entry){{LAYOUT_UNION}};
}

// The runtime knows a type by its entry, so `const` makes no other, except behind a pointer.
static size_t layout_of(Table *table, const Type *type) {
    Arena *arena = table->arena;
    bool is_constant = type->kind == TYPE_POINTER && type->target->is_constant;
    Str key = str_of(format(arena, "%s %d %zu", type->name, is_constant, (size_t)type->size));
    const size_t *known = map_get(&table->by_name, key);
    if (known)
        return *known;
    size_t index = reserve(table, 1);
    map_put(arena, &table->by_name, key, arena_copy(arena, &index, sizeof index));
    Entry entry = describe(table, type);
    entry.layout.size =
        type->kind == TYPE_VOID || type->kind == TYPE_BOOLEAN ? 1 : (long)type->size;
    entry.layout.name = c_type_name(arena, type);
    table->entries.items[index] = entry;
    return index;
}

// The number from 1 of the parameter that says what the further arguments are, or 0.
static size_t fixed_parameter(const CLayoutRequest *request) {
    for (size_t i = 0; i < request->parameters.count; i++)
        if (str_contains(str_of(request->parameters.items[i]->type->name), STR("va_list")))
            return i;
    return request->is_variadic ? request->parameters.count : 0;
}

static void add_members(Table *table, const CLayoutRequest *request) {
    Symbols parameters = request->parameters;
    size_t at = reserve(table, 1);
    reserve(table, parameters.count + request->globals.count);
    for (size_t i = 0; i < parameters.count; i++, at++) {
        const Node *function = request->function;
        set_member(table, at, parameters, i,
                   function ? parameter_bounds(table->arena, function, i) : (BufferBounds){0});
        if (function && parameter_is_single(function, parameters.items[i]))
            table->entries.items[at].layout.flags = LAYOUT_IS_SINGLE;
    }
    for (size_t i = 0; i < request->globals.count; i++)
        set_member(table, at++, request->globals, i, (BufferBounds){0});
    const Symbol *result = &(Symbol){.name = STR("result"), .type = request->result};
    set_member(table, at, (Symbols){&result, 1}, 0, (BufferBounds){0});
}

void c_layouts_write(Buffer *out, const CLayoutRequest *request) {
    Table table = {out->arena};
    add_members(&table, request);
    buffer_add_string(out, "static const struct darn_layout darn_layouts[]={");
    array_each (entry, &table.entries) {
        const Layout *layout = &entry->layout;
        buffer_format(out, "{%d,%d,%d,%ld,darn_layouts+%zu,", layout->kind, layout->flags,
                      layout->count, layout->size, entry->inner);
        value_write(out, &(Value){VALUE_TEXT, .text = str_of(layout->name)});
        buffer_format(out, ",%d,%d,%d,%d},", layout->length, layout->capacity, layout->bit_offset,
                      layout->bit_width);
    }
    buffer_format(out,
                  "};static const struct darn_function darn_function_layout={%u,%zu,%zu,%zu,%d,"
                  "darn_layouts};",
                  request->site, request->parameters.count, request->globals.count,
                  fixed_parameter(request), request->is_repeatable);
}
