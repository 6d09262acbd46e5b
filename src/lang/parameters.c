// Annotations are read as text, since the languages spell the few that matter almost alike.
#include "lang/parameters.h"

#include "lang/language.h"

#include <string.h>

enum { DEEPEST = 8 };

typedef struct {
    Arena *arena;
    const AnnotationWords *words;
} Reader;

// Moves the text up to the first of `stops` outside brackets from `rest` to `piece`. A bracket that
// closes nothing stops it too.
static void take_until(Str *rest, const char *stops, Str *piece) {
    size_t at = 0;
    for (int depth = 0; at < rest->size; at++) {
        char byte = rest->data[at];
        depth += (byte && strchr("([{<", byte)) - (byte && strchr(")]}>", byte));
        if (depth < 0 || (depth == 0 && byte && strchr(stops, byte)))
            break;
    }
    *piece = str_trim(str_slice(*rest, 0, at));
    *rest = str_from(*rest, at);
}

static Type *read_type(const Reader *reader, Str text, size_t depth);

static Type *new_type(const Reader *reader, TypeKind kind, const Type *target) {
    return arena_copy(reader->arena, &(Type){kind, "", .target = target}, sizeof(Type));
}

static Type *read_union(const Reader *reader, Str text, const char *separator, size_t depth) {
    Type *chosen = NULL;
    bool is_nullable = false;
    for (Str part; text.size; text = str_from(text, MIN(text.size, 1))) {
        take_until(&text, separator, &part);
        if (str_is_one_of(part, reader->words->nulls))
            is_nullable = true;
        else if (!chosen)
            chosen = read_type(reader, part, depth + 1);
    }
    chosen = chosen ? chosen : new_type(reader, TYPE_UNKNOWN, NULL);
    chosen->is_nullable |= is_nullable;
    return chosen;
}

static Type *read_tuple(const Reader *reader, Str inside, size_t depth) {
    Type *tuple = new_type(reader, TYPE_ARRAY, NULL);
    for (Str part; inside.size; inside = str_from(inside, MIN(inside.size, 1))) {
        take_until(&inside, ",", &part);
        if (str_is(part, "...") && tuple->members.count)
            return new_type(reader, TYPE_ARRAY, tuple->members.items[0]->type);
        Symbol member = {SYMBOL_FIELD, .type = read_type(reader, part, depth + 1)};
        array_push(reader->arena, &tuple->members,
                   arena_copy(reader->arena, &member, sizeof member));
    }
    return tuple;
}

static Type *read_type(const Reader *reader, Str text, size_t depth) {
    const AnnotationWords *words = reader->words;
    Str rest = text;
    Str name;
    take_until(&rest, "|", &name);
    if (depth > DEEPEST)
        return new_type(reader, TYPE_UNKNOWN, NULL);
    if (rest.size)
        return read_union(reader, text, "|", depth);
    str_skip(&name, words->prefix);
    if (str_ends_with(name, STR("[]")))
        return new_type(reader, TYPE_ARRAY,
                        read_type(reader, str_slice(name, 0, name.size - 2), depth + 1));
    size_t open = MIN(str_find(name, STR("[")), str_find(name, STR("<")));
    Str inside = open < name.size - 1 ? str_slice(name, open + 1, name.size - 1) : STR("");
    name = str_slice(name, 0, MIN(open, name.size));
    if (str_is_one_of(name, words->lists))
        return new_type(reader, TYPE_ARRAY, read_type(reader, inside, depth + 1));
    if (inside.size && (name.size == 0 || str_is_one_of(name, words->tuples)))
        return read_tuple(reader, inside, depth);
    if (str_is_one_of(name, words->unions) || str_is_one_of(name, words->optionals)) {
        Type *chosen = read_union(reader, inside, ",", depth);
        chosen->is_nullable |= str_is_one_of(name, words->optionals);
        return chosen;
    }
    TypeKind kind = str_is_one_of(name, words->integers)   ? TYPE_INTEGER
                    : str_is_one_of(name, words->reals)    ? TYPE_REAL
                    : str_is_one_of(name, words->booleans) ? TYPE_BOOLEAN
                    : str_is_one_of(name, words->strings)  ? TYPE_STRING
                                                           : TYPE_UNKNOWN;
    return new_type(reader, kind, NULL);
}

// Whether its symbol says more than an annotation could.
static bool is_typed(const Symbol *symbol) {
    return symbol->type->size || symbol->type->kind == TYPE_POINTER;
}

// Reads what stands between a parameter's name and its default.
static void read_annotation(const Reader *reader, const Node *function, uint32_t at,
                            Parameter *parameter) {
    const Node *body = node_kid(function, ROLE_BODY);
    Str rest = str_trim(
        str_slice(function->unit->source.bytes, at, body ? body->span.start : function->span.end));
    parameter->is_optional = str_starts_with(rest, STR("?"));
    rest = str_from(rest, parameter->is_optional);
    Str annotation = STR("");
    if (str_skip(&rest, ":"))
        take_until(&rest, ",=", &annotation);
    parameter->is_optional |= str_starts_with(rest, STR("=")) && !str_starts_with(rest, STR("=>"));
    parameter->type = read_type(reader, annotation, 0);
}

// The node whose kids are the parameters.
static const Node *list_of(const Node *function) {
    for (size_t i = 0; i < function->count; i++)
        if (function->kids[i]->kind == NODE_PART && function->kids[i]->role != ROLE_BODY &&
            str_starts_with(function->kids[i]->text, STR("(")))
            return function->kids[i];
    return function;
}

// `symbols` are those that `node` declares.
static Parameter read_parameter(const Reader *reader, const Node *function, const Node *node,
                                Symbols symbols) {
    const Symbol *symbol = symbols.items[0];
    const char *mark = reader->words->rest_mark;
    Parameter parameter = {symbol->name};
    const Node *pattern = node;
    uint32_t end = symbol->declaration.end;
    if (str_starts_with_any(node->text, "{|[")) {
        if (node->count && node->kids[0]->span.start == node->span.start)
            pattern = node->kids[0];
        end = pattern->span.end;
        parameter.name = STR("");
        for (size_t i = 0; node->text.data[0] == '{' && i < symbols.count; i++)
            array_push(reader->arena, &parameter.members, symbols.items[i]->name);
    }
    read_annotation(reader, function, end, &parameter);
    if (parameter.name.size && is_typed(symbol))
        parameter.type = symbol->type;
    if (parameter.is_optional && node->count > 1 && node->kids[node->count - 1]->span.start >= end)
        parameter.default_value = node->kids[node->count - 1];
    Str text = node->text;
    if (str_skip(&text, mark))
        parameter.kind = str_skip(&text, mark) ? PARAMETER_KEYWORD_REST : PARAMETER_REST;
    return parameter;
}

Parameters parameters_all(Arena *arena, const Node *function) {
    Reader reader = {arena, function->unit->language->annotations};
    Symbols symbols = unit_parameters(arena, function);
    Parameters parameters = {0};
    for (size_t i = 0; !reader.words && i < symbols.count; i++) {
        const Symbol *symbol = symbols.items[i];
        array_push(arena, &parameters,
                   (Parameter){symbol->name, is_typed(symbol) ? symbol->type : &type_unknown});
    }
    const Node *list = list_of(function);
    bool needs_names = false;
    for (size_t i = 0, next = 0; reader.words && i < list->count && next < symbols.count; i++) {
        const Node *node = list->kids[i];
        Symbols own = {symbols.items + next};
        for (; next < symbols.count && symbols.items[next]->declaration.end <= node->span.end;
             next++)
            own.count++;
        if (own.count == 0)
            continue;
        // The mark also stands by itself, before the parameters that need their names.
        Str gap = str_slice(function->unit->source.bytes,
                            i ? list->kids[i - 1]->span.end : list->span.start, node->span.start);
        needs_names |= function->unit->language->syntax->has_keywords &&
                       str_contains(gap, str_of(format(arena, "%s,", reader.words->rest_mark)));
        Parameter parameter = read_parameter(&reader, function, node, own);
        if (needs_names && parameter.kind == PARAMETER_POSITIONAL)
            parameter.kind = PARAMETER_KEYWORD;
        needs_names |= parameter.kind == PARAMETER_REST;
        array_push(arena, &parameters, parameter);
    }
    return parameters;
}

Parameters parameters_of(Arena *arena, const Node *function) {
    Parameters all = parameters_all(arena, function);
    Parameters parameters = {0};
    for (size_t i = parameters_receiver(arena, function) != NULL;
         i < all.count && all.items[i].kind == PARAMETER_POSITIONAL; i++) {
        Parameter parameter = all.items[i];
        if (parameter.name.size == 0)
            parameter.name = str_of(format(arena, "arg%zu", parameters.count + 1));
        array_push(arena, &parameters, parameter);
    }
    return parameters;
}

static Str first_name(Arena *arena, const Node *function) {
    Symbols symbols = unit_parameters(arena, function);
    return symbols.count ? symbols.items[0]->name : STR("");
}

const char *parameters_receiver(Arena *arena, const Node *function) {
    const LanguageIdioms *idioms = &function->unit->language->idioms;
    Str first = first_name(arena, function);
    return str_is_one_of(first, idioms->receivers) || str_is_one_of(first, idioms->class_receivers)
               ? str_terminated(arena, first)
               : NULL;
}

bool parameters_need_object(Arena *arena, const Node *method) {
    const LanguageIdioms *idioms = &method->unit->language->idioms;
    if (idioms->this_word)
        return str_contains(method->text, str_of(format(arena, "%s.", idioms->this_word)));
    return str_is_one_of(first_name(arena, method), idioms->receivers);
}
