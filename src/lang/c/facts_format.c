// Facts as bytes. Types and symbols refer to each other, so each has a number, and is written once
// after the rest. One function describes each struct for both directions, so the two cannot differ.
#include "lang/c/c.h"

#include "lang/lexical.h"
#include "store/pack.h"

#include <ctype.h>

// Other code compares their addresses. They are the first numbers, after 0 for NULL.
static const Type *const fixed_types[] = {NULL, &type_unknown, &type_boolean, &c_int};

// The types or the symbols. Reading has made them all before it starts.
typedef struct {
    Array(void *) items; // by number
    Map numbers;         // by address, while writing
} FactTable;

typedef struct {
    Arena *arena;
    bool is_reading;
    Buffer out;
    Unpacker in;
    size_t size; // of the text
    FactTable types, symbols;
    Indexes tokens;  // the offsets at which one may start, while writing
    bool is_partial; // some fact could not be written
} Coder;

// Each of these writes what it is given and returns it, or else returns what it reads.

static uint64_t code_number(Coder *coder, uint64_t number) {
    if (coder->is_reading)
        return unpack_number(&coder->in);
    pack_number(&coder->out, number);
    return number;
}

static size_t code_below(Coder *coder, size_t number, size_t limit) {
    return coder->is_reading ? unpack_below(&coder->in, limit) : code_number(coder, number);
}

static size_t code_count(Coder *coder, size_t count) {
    return coder->is_reading ? unpack_count(&coder->in) : code_number(coder, count);
}

static uint32_t code_offset(Coder *coder, size_t offset) {
    return (uint32_t)code_below(coder, offset, coder->size + 1);
}

static Str code_text(Coder *coder, Str text) {
    if (coder->is_reading)
        return unpack_bytes(&coder->in);
    pack_bytes(&coder->out, text);
    return text;
}

static void *code_reference(Coder *coder, FactTable *table, const void *item) {
    if (coder->is_reading)
        return table->items.items[unpack_below(&coder->in, table->items.count)];
    uintptr_t key = (uintptr_t)item;
    const size_t *number = map_get(&table->numbers, KEY_OF(key));
    if (!number) {
        number = arena_copy(coder->arena, &table->items.count, sizeof *number);
        map_put(coder->arena, &table->numbers, KEY_OF(key), number);
        array_push(coder->arena, &table->items, (void *)item);
    }
    pack_number(&coder->out, *number);
    return (void *)item;
}

// These write or fill what their last argument points to.

static void code_flags(Coder *coder, bool *const *flags, size_t count) {
    uint64_t bits = 0;
    for (size_t i = 0; i < count; i++)
        bits |= (uint64_t)*flags[i] << i;
    bits = code_number(coder, bits);
    for (size_t i = 0; i < count; i++)
        *flags[i] = bits >> i & 1;
}

#define CODE_FLAGS(coder, ...)                                                                     \
    code_flags(coder, (bool *[]){__VA_ARGS__}, COUNT_OF(((bool *[]){__VA_ARGS__})))

// Codes the array's length. Reading makes that many zeroed items.
#define CODE_LENGTH(coder, array)                                                                  \
    do {                                                                                           \
        (array)->count = code_count(coder, (array)->count);                                        \
        if ((coder)->is_reading && (array)->count) {                                               \
            (array)->items = arena_alloc((coder)->arena, (array)->count, sizeof *(array)->items);  \
            (array)->capacity = (array)->count;                                                    \
        }                                                                                          \
    } while (0)

static void code_span(Coder *coder, Span *span) {
    span->start = code_offset(coder, span->start);
    span->end = code_offset(coder, span->end);
}

static void code_spans(Coder *coder, Spans *spans) {
    CODE_LENGTH(coder, spans);
    array_each (span, spans)
        code_span(coder, span);
}

static void code_symbols(Coder *coder, Symbols *symbols) {
    CODE_LENGTH(coder, symbols);
    array_each (symbol, symbols)
        *symbol = code_reference(coder, &coder->symbols, *symbol);
}

static void code_value(Coder *coder, WireValue *value) {
    value->kind = code_number(coder, value->kind);
    value->bits = code_number(coder, value->bits);
}

static void code_type(Coder *coder, Type *type) {
    type->kind = (TypeKind)code_below(coder, type->kind, TYPE_OTHER + 1);
    type->name = code_text(coder, str_of(type->name ? type->name : "")).data;
    type->size = code_number(coder, type->size);
    CODE_FLAGS(coder, &type->is_unsigned, &type->is_variadic, &type->is_nullable, &type->varies,
               &type->is_constant);
    type->target = code_reference(coder, &coder->types, type->target);
    code_symbols(coder, &type->members);
}

static void code_symbol(Coder *coder, Symbol *symbol) {
    symbol->kind = (SymbolKind)code_below(coder, symbol->kind, SYMBOL_FIELD + 1);
    symbol->name = code_text(coder, symbol->name);
    symbol->type = code_reference(coder, &coder->types, symbol->type);
    code_span(coder, &symbol->scope);
    code_span(coder, &symbol->declaration);
    CODE_FLAGS(coder, &symbol->is_local, &symbol->is_parameter, &symbol->is_read_only,
               &symbol->is_hidden, &symbol->varies);
    code_value(coder, &symbol->value);
    symbol->offset = code_number(coder, symbol->offset);
    symbol->bit_offset = (uint8_t)code_number(coder, symbol->bit_offset);
    symbol->bit_width = (uint8_t)code_number(coder, symbol->bit_width);
    symbol->family = code_reference(coder, &coder->types, symbol->family);
}

// Codes a value of a map. It gets NULL when it is to read one.
typedef void *EntryCoder(Coder *coder, void *value);

static void *code_member(Coder *coder, void *value) {
    return value ? value : NEW(coder->arena, char);
}

static void *code_macro_use(Coder *coder, void *value) {
    Span *span = value ? value : NEW(coder->arena, Span);
    code_span(coder, span);
    return span;
}

static void *code_statement(Coder *coder, void *value) {
    CStatementFact *fact = value ? value : NEW(coder->arena, CStatementFact);
    fact->end = code_offset(coder, fact->end);
    CODE_FLAGS(coder, &fact->is_in_block, &fact->is_label);
    return fact;
}

static void *code_declared(Coder *coder, void *value) {
    return code_reference(coder, &coder->symbols, value);
}

static void code_by_offset(Coder *coder, Map *map, EntryCoder *code_entry) {
    size_t left = code_count(coder, map->count);
    for (; coder->is_reading && left; left--) {
        uint32_t offset = code_offset(coder, 0);
        map_put(coder->arena, map, KEY_OF(offset), code_entry(coder, NULL));
    }
    for (size_t i = 0; left && i < coder->tokens.count; i++) {
        uint32_t offset = (uint32_t)coder->tokens.items[i];
        void *value = map_get(map, KEY_OF(offset));
        if (!value)
            continue;
        code_offset(coder, offset);
        code_entry(coder, value);
        left--;
    }
    coder->is_partial |= left > 0;
}

static void code_expressions(Coder *coder, CFacts *facts) {
    code_spans(coder, &facts->expression_spans);
    array_each (span, &facts->expression_spans) {
        if (coder->is_reading)
            map_put(coder->arena, &facts->expressions, KEY_OF(*span),
                    NEW(coder->arena, CExpressionFact));
        CExpressionFact *fact = map_get(&facts->expressions, KEY_OF(*span));
        fact->type = code_reference(coder, &coder->types, fact->type);
        code_value(coder, &fact->value);
        CODE_FLAGS(coder, &fact->is_cast, &fact->is_scattered, &fact->is_null_pointer,
                   &fact->varies);
    }
}

static void code_facts(Coder *coder, CFacts *facts) {
    code_expressions(coder, facts);
    code_by_offset(coder, &facts->starts, code_member);
    code_by_offset(coder, &facts->macro_uses, code_macro_use);
    code_by_offset(coder, &facts->statements, code_statement);
    code_by_offset(coder, &facts->declarations, code_member);
    code_by_offset(coder, &facts->sequences, code_member);
    code_by_offset(coder, &facts->symbols_by_place, code_declared);
    code_symbols(coder, &facts->symbols);
    CODE_LENGTH(coder, &facts->functions);
    array_each (function, &facts->functions) {
        code_span(coder, &function->span);
        code_span(coder, &function->body);
        function->symbol = code_declared(coder, (void *)function->symbol);
    }
    code_spans(coder, &facts->globals);
    code_spans(coder, &facts->loop_macros);
    code_spans(coder, &facts->casts);
    code_spans(coder, &facts->skipped);
    code_symbols(coder, &facts->number_macros);
    CODE_LENGTH(coder, &facts->errors);
    array_each (error, &facts->errors)
        *error = code_offset(coder, *error);
    facts->error_count = code_number(coder, facts->error_count);
    CODE_FLAGS(coder, &facts->has_repeats);
}

// Writing one may add more of both kinds, so a flag says which kind comes next.
static void code_tables(Coder *coder) {
    size_t type = COUNT_OF(fixed_types);
    size_t symbol = 1;
    while (type < coder->types.items.count || symbol < coder->symbols.items.count) {
        bool is_type = code_number(coder, type < coder->types.items.count);
        if (is_type ? type == coder->types.items.count : symbol == coder->symbols.items.count)
            return;
        if (is_type) {
            Type *item = coder->types.items.items[type++];
            // One that is written may be a constant.
            code_type(coder,
                      coder->is_reading ? item : arena_copy(coder->arena, item, sizeof *item));
        } else {
            code_symbol(coder, coder->symbols.items.items[symbol++]);
        }
    }
}

// A map cannot list its keys, so these are the offsets that are looked up.
static Indexes token_starts(Arena *arena, Str text) {
    Indexes offsets = {0};
    for (size_t at = 0; at < text.size; at++)
        if (!isspace((unsigned char)text.data[at]) &&
            !(at && lexical_is_name_byte(text.data[at]) && lexical_is_name_byte(text.data[at - 1])))
            array_push(arena, &offsets, at);
    return offsets;
}

Str facts_pack(Arena *arena, Str text, const CFacts *facts) {
    Coder coder = {arena, .out = {arena}, .size = text.size, .tokens = token_starts(arena, text)};
    for (size_t i = 0; i < COUNT_OF(fixed_types); i++)
        code_reference(&coder, &coder.types, fixed_types[i]);
    code_reference(&coder, &coder.symbols, NULL);
    coder.out.size = 0;
    CFacts copy = *facts;
    code_facts(&coder, &copy);
    code_tables(&coder);
    Buffer whole = {.arena = arena};
    pack_number(&whole, coder.types.items.count - COUNT_OF(fixed_types));
    pack_number(&whole, coder.symbols.items.count - 1);
    buffer_add(&whole, buffer_str(&coder.out));
    return coder.is_partial ? STR("") : buffer_str(&whole);
}

bool facts_unpack(Arena *arena, Str bytes, size_t size, CFacts *facts) {
    Coder coder = {arena, true, .in = {bytes}, .size = size};
    for (size_t i = 0; i < COUNT_OF(fixed_types); i++)
        array_push(arena, &coder.types.items, (void *)fixed_types[i]);
    for (size_t left = unpack_count(&coder.in); left; left--)
        array_push(arena, &coder.types.items, NEW(arena, Type));
    array_push(arena, &coder.symbols.items, NULL);
    for (size_t left = unpack_count(&coder.in); left; left--)
        array_push(arena, &coder.symbols.items, NEW(arena, Symbol));
    *facts = (CFacts){0};
    code_facts(&coder, facts);
    code_tables(&coder);
    return !coder.in.has_failed && coder.in.rest.size == 0;
}
