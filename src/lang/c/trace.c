// Traced C. A variable with a cleanup sees each way out of the function, and a table at the head of
// the file tells the runtime how to read the arguments and the result.
#include "lang/c/c.h"
#include "lang/lexical.h"
#include "tracer.h"

// As runtime/c/tracer.h has them.
static const char prelude[] =
    "#ifndef DARN_TRACED\n#define DARN_TRACED\n"
    "#ifdef __cplusplus\nextern \"C\" {\n#endif\n"
    "struct darn_layout { int kind, inner, count, size; const char *name; };\n"
    "void *darn_trace_enter(const char *, int, const struct darn_layout *, int, const void *const "
    "*);\n"
    "void darn_trace_give(void *, const void *);\n"
    "void darn_trace_leave(void *const *);\n"
    "void darn_trace_hit(int);\n"
    "#ifdef __cplusplus\n}\n#endif\n"
    "#endif\n";

typedef struct {
    Tracer tracer; // first, since the hook is given that
    const char *table;
    Array(DarnLayout) layouts;
    Map by_type; // of indexes
} CTracer;

static int reserve(CTracer *self, size_t count) {
    for (size_t i = 0; i < count; i++)
        array_push(self->tracer.arena, &self->layouts, (DarnLayout){0});
    return (int)(self->layouts.count - count);
}

static int layout_of(CTracer *self, const Type *type);

static void set_member(CTracer *self, int index, const Type *type, DarnLayout member) {
    member.kind = LAYOUT_MEMBER;
    member.inner = layout_of(self, type);
    self->layouts.items[index] = member;
}

// The members of a union overlap, and only its program knows which one counts.
static DarnLayout record_layout(CTracer *self, const Type *type) {
    DarnLayout layout = {LAYOUT_RECORD, reserve(self, type->members.count)};
    bool is_union = type->members.count > 1 && array_last(&type->members)->offset == 0;
    array_each (member, &type->members)
        if (!(*member)->is_hidden && !(is_union && type_is_address((*member)->type)))
            set_member(self, layout.inner + layout.count++, (*member)->type,
                       (DarnLayout){.size = (int)(*member)->offset, .name = (*member)->name.data});
    return layout;
}

// What the C library keeps in a FILE is no part of a call.
static bool can_read(const Type *type) {
    return type->size > 0 && !str_contains(str_of(type->name), STR("_IO_FILE"));
}

static DarnLayout describe(CTracer *self, const Type *type) {
    if (type->kind == TYPE_RECORD)
        return record_layout(self, type);
    if (!type_is_address(type))
        return (DarnLayout){c_scalar(type) ? LAYOUT_SCALAR : LAYOUT_OPAQUE, (int)c_scalar(type)};
    int count =
        type->kind == TYPE_ARRAY && type->target->size ? (int)(type->size / type->target->size) : 0;
    if (type->kind == TYPE_ARRAY && count == 0)
        return (DarnLayout){LAYOUT_OPAQUE};
    if (type_is_character(type->target) && !(count && type->target->is_unsigned))
        return (DarnLayout){LAYOUT_TEXT, .count = count};
    return (DarnLayout){count ? LAYOUT_ARRAY : LAYOUT_POINTER,
                        count || can_read(type->target) ? layout_of(self, type->target) : -1,
                        count};
}

static int layout_of(CTracer *self, const Type *type) {
    Arena *arena = self->tracer.arena;
    uintptr_t key = (uintptr_t)type;
    const int *known = map_get(&self->by_type, KEY_OF(key));
    if (known)
        return *known;
    int index = reserve(self, 1);
    map_put(arena, &self->by_type, KEY_OF(key), arena_copy(arena, &index, sizeof index));
    DarnLayout layout = describe(self, type);
    layout.size = (int)type->size;
    self->layouts.items[index] = layout;
    return index;
}

static const Type *result_of(const Node *function) {
    return function->symbol && function->symbol->type->target ? function->symbol->type->target
                                                              : &c_void;
}

static int function_layout(CTracer *self, const TracedFunction *traced, Symbols parameters) {
    int index = reserve(self, parameters.count + 2);
    self->layouts.items[index] = (DarnLayout){LAYOUT_FUNCTION, index + 1, (int)parameters.count};
    for (size_t i = 0; i < parameters.count; i++) {
        const Type *type = parameters.items[i]->type;
        type = type->kind == TYPE_ARRAY ? c_pointer_to(self->tracer.arena, type->target) : type;
        set_member(
            self, index + 1 + (int)i, type,
            (DarnLayout){.count = i < traced->lengths.count ? (int)traced->lengths.items[i] : 0});
    }
    set_member(self, index + 1 + (int)parameters.count, result_of(traced->function),
               (DarnLayout){0});
    return index;
}

static void add_entry(CTracer *self, const Node *body, int index) {
    Tracer *tracer = &self->tracer;
    const TracedFunction *traced = &tracer->trace->functions.items[index];
    Symbols parameters = unit_parameters(tracer->arena, traced->function);
    Buffer names = {.arena = tracer->arena};
    Buffer addresses = {.arena = tracer->arena};
    array_each (parameter, &parameters) {
        buffer_format(&names, "%s%.*s", names.size ? "," : "", STR_ARG((*parameter)->name));
        buffer_format(&addresses, "(const void *)&%.*s,", STR_ARG((*parameter)->name));
    }
    if (result_of(traced->function)->kind != TYPE_VOID)
        trace_insert(tracer, body->span.start + 1, "typedef __typeof__((%.*s)(%s)) darn_result;",
                     STR_ARG(traced->function->symbol->name), buffer_str(&names).data);
    trace_insert(tracer, body->span.start + 1,
                 "const void *darn_arguments[] = {%s0};"
                 "void *const darn_call __attribute__((cleanup(darn_trace_leave))) = "
                 "darn_trace_enter(%s,%d,%s,%d,darn_arguments);",
                 buffer_str(&addresses).data, trace_quote(tracer->arena, tracer->trace->log), index,
                 self->table, function_layout(self, traced, parameters));
}

static void hook(Tracer *tracer, const Node *node, bool is_closing) {
    trace_braced_mark(tracer, node, is_closing, "darn_trace_hit");
    if (!node->parent)
        return;
    int index = node->role == ROLE_BODY ? trace_function(tracer, node->parent) : -1;
    if (index >= 0 && !is_closing && str_starts_with(node->text, STR("{")))
        add_entry((CTracer *)tracer, node, index);
    const Node *function = node_enclosing(node, NODE_FUNCTION);
    if (node->parent->kind != NODE_RETURN || trace_function(tracer, function) < 0 ||
        result_of(function)->kind == TYPE_VOID)
        return;
    trace_around(tracer, node, is_closing, "({darn_result darn_given=(",
                 ");darn_trace_give(darn_call,&darn_given);darn_given;})");
}

// The file may be included twice, and into another that is traced.
Str c_trace(Arena *arena, const Unit *unit, const Trace *trace) {
    const char *table =
        format(arena, "darn_layouts_%x", (unsigned)str_hash(str_of(unit->source.path), 0));
    CTracer self = {{arena, unit, trace}, table};
    Str code = trace_instrument(&self.tracer, hook);
    Buffer file = {arena};
    buffer_format(&file, "%s#ifndef %s\n#define %s %s\nstatic const struct darn_layout %s[] = {\n",
                  prelude, table, table, table, table);
    array_each (layout, &self.layouts)
        buffer_format(&file, "{%d,%d,%d,%d,\"%s\"},\n", layout->kind, layout->inner, layout->count,
                      layout->size, layout->name ? layout->name : "");
    buffer_add_string(&file, "{0}};\n#endif\n#line 1\n");
    buffer_add(&file, lexical_without_bom(code));
    return buffer_str(&file);
}
