// A formula as JSON: {"condition": EXPRESSION}, and with fields also "fields" and "arguments". An
// expression is a list: its name, then its kind, number, text or automaton as ExprOpFacts has them,
// then its operands.
#include "explain/predicate/formula_private.h"

#include <math.h>
#include <string.h>

enum { MOST_DEPTH = 64 };

static const char *const shape_names[] = {
    [SHAPE_UNKNOWN] = "any",  [SHAPE_INT] = "int",     [SHAPE_FLOAT] = "float",
    [SHAPE_BOOL] = "bool",    [SHAPE_WORD] = "word",   [SHAPE_STRING] = "string",
    [SHAPE_LIST] = "list",    [SHAPE_TUPLE] = "tuple", [SHAPE_RECORD] = "record",
    [SHAPE_LENGTH] = "length"};

static Value write_number(double number) {
    return number == floor(number) && fabs(number) < 0x1p53 ? value_integer((int64_t)number)
                                                            : value_float(number);
}

static Value write_fields(Arena *arena, Fields fields);

static Value write_shape(Arena *arena, const char *name, const Shape *shape) {
    Value map = {VALUE_MAP};
    if (name)
        value_put(arena, &map, "name", value_text(str_of(name)));
    value_put(arena, &map, "type", value_text(str_of(shape_names[shape->kind])));
    if (shape->is_bounded && !shape->bits) {
        value_put(arena, &map, "low", write_number(shape->low));
        value_put(arena, &map, "high", write_number(shape->high));
    }
    if (shape->is_nullable)
        value_put(arena, &map, "nullable", (Value){VALUE_BOOLEAN, .integer = 1});
    if (shape->is_optional)
        value_put(arena, &map, "optional", value_boolean(true));
    if (shape->other_kinds || shape->is_bytes)
        value_put(arena, &map, "mixed", value_boolean(true));
    if (shape->kind == SHAPE_LIST)
        value_put(arena, &map, "item", write_shape(arena, NULL, shape->item));
    if (shape->kind == SHAPE_LENGTH)
        value_put(arena, &map, "of", value_text(str_of(shape->of)));
    if (shape->members.count > 0)
        value_put(arena, &map, "members", write_fields(arena, shape->members));
    return map;
}

static Value write_fields(Arena *arena, Fields fields) {
    Value list = {VALUE_LIST};
    array_each (field, &fields)
        array_push(arena, &list.items, write_shape(arena, field->name, field->shape));
    return list;
}

static Value write_digits(Arena *arena, const uint8_t *values, size_t count) {
    Buffer digits = {.arena = arena};
    for (size_t i = 0; i < count; i++)
        buffer_format(&digits, "%x", values[i]);
    return value_text(buffer_str(&digits));
}

// Each table is a string of hexadecimal digits.
static Value write_automaton(Arena *arena, const Automaton *automaton) {
    Value map = {VALUE_MAP};
    Value moves = {VALUE_LIST};
    for (size_t state = 0; state < automaton->states; state++)
        array_push(arena, &moves.items,
                   write_digits(arena, automaton->next[state], automaton->symbols));
    value_put(arena, &map, "symbols", write_digits(arena, automaton->symbol_of, 256));
    value_put(arena, &map, "moves", moves);
    value_put(arena, &map, "accepting", write_number(automaton->accepting));
    return map;
}

static Value write_expr(Arena *arena, const Expr *expr) {
    const ExprOpFacts *facts = expr_op_facts(expr->op);
    Value list = {VALUE_LIST};
    array_push(arena, &list.items, value_text(str_of(facts->name)));
    for (const char *kept = facts->keeps; *kept; kept++)
        array_push(arena, &list.items,
                   *kept == 'k'   ? value_text(str_of(expr->kind->name))
                   : *kept == 'n' ? write_number(expr->number)
                   : *kept == 's' ? value_text(expr->text)
                                  : write_automaton(arena, expr->automaton));
    array_each (operand, &expr->operands)
        array_push(arena, &list.items, write_expr(arena, *operand));
    return list;
}

Value formula_write(Arena *arena, const Formula *formula) {
    const Domain *domain = formula->model->domain;
    Value map = {VALUE_MAP};
    if (domain) {
        value_put(arena, &map, "fields", write_fields(arena, domain->fields));
        value_put(arena, &map, "arguments",
                  (Value){VALUE_BOOLEAN, .integer = domain->is_arguments});
    }
    value_put(arena, &map, "condition", write_expr(arena, formula->condition));
    return map;
}

// NULL unless it has this kind.
static const Value *get(const Value *map, const char *key, ValueKind kind) {
    const Value *value = value_member(map, str_of(key));
    return value && value->kind == kind ? value : NULL;
}

static bool get_flag(const Value *map, const char *key) {
    const Value *flag = get(map, key, VALUE_BOOLEAN);
    return flag && flag->integer;
}

static bool get_number(const Value *map, const char *key, double *number) {
    const Value *value = value_member(map, str_of(key));
    return value && value_number(value, number);
}

static const char *get_text(Arena *arena, const Value *map, const char *key) {
    const Value *value = get(map, key, VALUE_TEXT);
    return value ? str_terminated(arena, value->text) : NULL;
}

static bool read_fields(Arena *arena, const Value *list, bool needs_names, Fields *fields);

static const Shape *read_shape(Arena *arena, const Value *map) {
    const Value *type = get(map, "type", VALUE_TEXT);
    const Value *item = get(map, "item", VALUE_MAP);
    const Value *members = get(map, "members", VALUE_LIST);
    Shape *shape = NEW(arena, Shape);
    while (type && shape->kind <= SHAPE_LENGTH && !str_is(type->text, shape_names[shape->kind]))
        shape->kind++;
    shape->is_bounded =
        get_number(map, "low", &shape->low) && get_number(map, "high", &shape->high);
    shape->is_nullable = get_flag(map, "nullable");
    shape->is_optional = get_flag(map, "optional");
    shape->other_kinds = get_flag(map, "mixed") ? UINT32_MAX : 0;
    shape->item = item ? read_shape(arena, item) : NULL;
    shape->of = get_text(arena, map, "of");
    bool is_whole =
        type && shape->kind <= SHAPE_LENGTH && shape->low <= shape->high &&
        (shape->kind != SHAPE_LIST || shape->item) && (shape->kind != SHAPE_LENGTH || shape->of) &&
        (!members || read_fields(arena, members, shape->kind == SHAPE_RECORD, &shape->members));
    return is_whole ? shape : NULL;
}

static bool read_fields(Arena *arena, const Value *list, bool needs_names, Fields *fields) {
    array_each (each, &list->items) {
        Field field = {get_text(arena, each, "name"), read_shape(arena, each)};
        if (!field.shape || (needs_names && !field.name))
            return false;
        array_push(arena, fields, field);
    }
    return true;
}

static bool read_digits(const Value *digits, size_t count, size_t bound, uint8_t *values) {
    static const char all[] = "0123456789abcdef";
    if (digits->kind != VALUE_TEXT || digits->text.size != count)
        return false;
    for (size_t i = 0; i < count; i++) {
        const char *digit = memchr(all, digits->text.data[i], bound);
        if (!digit)
            return false;
        values[i] = (uint8_t)(digit - all);
    }
    return true;
}

static const Automaton *read_automaton(Arena *arena, const Value *map) {
    const Value *symbols = get(map, "symbols", VALUE_TEXT);
    const Value *moves = get(map, "moves", VALUE_LIST);
    const Value *accepting = get(map, "accepting", VALUE_INTEGER);
    if (!symbols || !moves || !accepting || moves->items.count - 1 >= MAX_STATES ||
        moves->items.items[0].kind != VALUE_TEXT || moves->items.items[0].text.size > MAX_SYMBOLS)
        return NULL;
    Automaton *automaton = NEW(arena, Automaton);
    *automaton = (Automaton){(uint8_t)moves->items.count, (uint8_t)moves->items.items[0].text.size,
                             (uint8_t)accepting->integer};
    bool is_whole = read_digits(symbols, 256, automaton->symbols, automaton->symbol_of);
    for (size_t state = 0; is_whole && state < automaton->states; state++)
        is_whole = read_digits(&moves->items.items[state], automaton->symbols, automaton->states,
                               automaton->next[state]);
    return is_whole ? automaton : NULL;
}

typedef struct {
    Arena *arena;
    const InputModel *model;
    const PartKind *it;
    size_t depth;
    const Value *fault; // the innermost expression that is wrong
} Reader;

static bool read_kept(Reader *reader, char kept, const Value *value, Expr *draft) {
    if (kept == 'n')
        return value_number(value, &draft->number) && isfinite(draft->number);
    if (kept == 'a')
        return (draft->automaton = read_automaton(reader->arena, value)) != NULL;
    if (value->kind != VALUE_TEXT)
        return false;
    if (kept == 's')
        draft->text = str_copy(reader->arena, value->text);
    return kept == 's' || (draft->kind = input_model_find(reader->model, value->text)) != NULL;
}

static bool is_sound(const Reader *reader, const Expr *draft) {
    double bound = draft->op == EXPR_CLASS     ? CLASS_COUNT
                   : draft->op == EXPR_WATCHED ? PICK_SMALLEST + 1
                                               : UINT32_MAX;
    if (draft->op != EXPR_CONSTANT && (draft->number < 0 || draft->number >= bound))
        return false;
    return draft->op == EXPR_IT      ? draft->kind == reader->it
           : draft->op == EXPR_INPUT ? draft->kind == reader->model->root
                                     : true;
}

static const Expr *read_expr(Reader *reader, const Value *list, char sort);

static const Expr *read_list(Reader *reader, Values items, char sort) {
    Expr draft = {0};
    while (draft.op <= EXPR_CLASS && !str_is(items.items[0].text, expr_op_facts(draft.op)->name))
        draft.op++;
    if (draft.op > EXPR_CLASS)
        return NULL;
    const ExprOpFacts *facts = expr_op_facts(draft.op);
    size_t kept = strlen(facts->keeps);
    bool is_junction = expr_is_junction(&draft);
    if ((facts->sort != sort && !(sort == 'c' && facts->sort == 's')) ||
        (!is_junction && items.count != 1 + kept + strlen(facts->operands)))
        return NULL;
    for (size_t i = 0; i < kept; i++)
        if (!read_kept(reader, facts->keeps[i], &items.items[1 + i], &draft))
            return NULL;
    Reader inner = *reader;
    inner.it = draft.op == EXPR_SOME ? draft.kind : reader->it;
    inner.depth++;
    for (size_t i = 1 + kept; i < items.count && !inner.fault; i++) {
        const char *wanted = is_junction ? "t" : &facts->operands[i - 1 - kept];
        array_push(reader->arena, &draft.operands, read_expr(&inner, &items.items[i], *wanted));
    }
    reader->fault = inner.fault;
    return !inner.fault && is_sound(reader, &draft) ? expr_make(reader->arena, draft, NULL, NULL)
                                                    : NULL;
}

static const Expr *read_expr(Reader *reader, const Value *list, char sort) {
    bool is_named = list->kind == VALUE_LIST && list->items.count > 0 &&
                    list->items.items[0].kind == VALUE_TEXT;
    const Expr *expr =
        is_named && reader->depth < MOST_DEPTH ? read_list(reader, list->items, sort) : NULL;
    if (!expr && !reader->fault)
        reader->fault = list;
    return expr;
}

Error *formula_read(Arena *arena, const char *name, const Value *json, const Grammar *grammar,
                    const Formula **formula) {
    static const char hint[] = "save it again with `darn explain --save`";
    const Value *fields = get(json, "fields", VALUE_LIST);
    const Value *list = get(json, "condition", VALUE_LIST);
    Domain *domain = NEW(arena, Domain);
    *domain = (Domain){.are_declared = true, .is_arguments = get_flag(json, "arguments")};
    if (!list)
        return error_new(arena, ERROR_INPUT, hint, "%s: the formula has no `condition`", name);
    if (fields && !read_fields(arena, fields, true, &domain->fields))
        return error_new(arena, ERROR_INPUT, hint, "%s: the formula's `fields` are damaged", name);
    Reader reader = {arena, input_model_new(arena, domain, grammar)};
    const Expr *condition = read_expr(&reader, list, 't');
    if (!condition) {
        Str fault = value_print(arena, reader.fault);
        return error_new(
            arena, ERROR_INPUT, hint,
            "%s: this part of the formula is damaged, or does not fit the grammar: %.*s", name,
            STR_ARG(str_head(fault, 80)));
    }
    *formula = arena_copy(arena, &(Formula){reader.model, condition}, sizeof(Formula));
    return NULL;
}
