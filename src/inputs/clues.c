// The code is read from the change outwards: the changed statements, the assignments that they
// depend on, their function, and the values and functions of the file that those name.
#include "inputs/literals.h"
#include "inputs/name_uses.h"
#include "lang/language.h"

#include <math.h>

enum {
    MOST_LITERALS = 150, // of each sort and interest
    LONGEST_TEXT = 80,
    LONGEST_PATTERN = 600,
    MOST_NODES = 12000,
    SMALL_DEFINITION = 40, // in nodes
    STEPS = 2,             // that dependences and calls are followed
};

static void add_text(ClueReader *reader, Strs *texts, Str text, size_t longest) {
    if (text.size && text.size <= longest && texts->count < MOST_LITERALS &&
        map_add(reader->arena, &reader->literals,
                str_of(format(reader->arena, "%zu %.*s", longest, STR_ARG(text)))))
        array_push(reader->arena, texts, text);
}

// The text of an error or of documentation is no input.
static bool is_prose(const Node *string) {
    const Node *statement = node_statement(string);
    return string->parent->kind == NODE_EFFECT ||
           (statement && str_starts_with_any(statement->text, "raise |throw |import |from "));
}

static void read_literal(ClueReader *reader, const Node *node, DomainInterest interest) {
    InputClues *clues = reader->clues;
    LiteralClues *literals = &clues->literals[interest];
    Value value = {VALUE_NULL};
    double number;
    if (!node->parent || (node->kind == NODE_STRING && is_prose(node)))
        return;
    Str pattern = literal_pattern(reader->arena, node);
    add_text(reader, &literals->patterns, pattern, LONGEST_PATTERN);
    if (pattern.size || node->kind == NODE_LIST || !literal_value(reader->arena, node, &value))
        return;
    // Several words are most likely a message, unless they are compared with something.
    if (value.kind == VALUE_TEXT && str_words(reader->arena, value.text).count > 2 &&
        !op_is_comparison(node->parent->op))
        literals = &clues->literals[INTEREST_NONE];
    if (value.kind == VALUE_TEXT)
        add_text(reader, &literals->texts, value.text, LONGEST_TEXT);
    if (!value_number(&value, &number))
        return;
    if (str_starts_with(node->text, STR("'")) && number > 0)
        add_text(reader, &literals->texts,
                 str_copy(reader->arena, (Str){&(char){(char)value.integer}, 1}), LONGEST_TEXT);
    clues->has_fractions |= interest >= INTEREST_FUNCTION && number != floor(number);
    if (literals->numbers.count < MOST_LITERALS &&
        map_add(reader->arena, &reader->literals, KEY_OF(number)))
        array_push(reader->arena, &literals->numbers, value);
}

// A node is read once, so the nearest code must come first.
static void read_nodes(ClueReader *reader, Nodes nodes, DomainInterest interest) {
    InputClues *clues = reader->clues;
    array_each (each, &nodes) {
        const Node *node = *each;
        if (!map_add(reader->arena, &reader->visited, KEY_OF(*each)))
            continue;
        read_literal(reader, node, interest);
        if (interest == INTEREST_NONE)
            continue;
        uses_read(reader, node, interest);
        if (interest < INTEREST_FUNCTION || node->count)
            continue;
        clues->has_fractions |=
            str_is_one_of(node->text, "floor ceil round trunc toFixed isInteger");
        clues->has_non_finite |= str_is_one_of(node->text, "isnan isNaN isinf isfinite isFinite");
    }
}

// Without the statements and functions inside it.
static void collect_own(Arena *arena, const Node *node, Nodes *nodes) {
    array_push(arena, nodes, node);
    for (size_t i = 0; i < node->count; i++)
        if (!node_is_marked(node->kids[i]) && node->kids[i]->kind != NODE_FUNCTION)
            collect_own(arena, node->kids[i], nodes);
}

// What the file defines under the names that `nodes` have: its functions, or else its values.
static Nodes definitions_for(ClueReader *reader, Nodes nodes, bool wants_functions,
                             size_t largest) {
    Nodes found = {0};
    Map asked = {0};
    array_each (node, &nodes) {
        const Nodes *known = uses_definitions(reader, *node);
        uintptr_t key = (uintptr_t)known;
        if (!known || !map_add(reader->arena, &asked, KEY_OF(key)))
            continue;
        array_each (definition, known)
            if (((*definition)->kind == NODE_FUNCTION) == wants_functions &&
                (*definition)->size <= largest && !map_get(&reader->visited, KEY_OF(*definition)) &&
                reader->visited.count + found.count < MOST_NODES)
                node_collect(reader->arena, *definition, &found);
    }
    return found;
}

static void read_change(ClueReader *reader, Nodes changed, Nodes function) {
    Arena *arena = reader->arena;
    Nodes nodes = {0};
    Map collected = {0};
    array_each (node, &changed) {
        size_t first = nodes.count;
        if (map_get(&collected, KEY_OF(*node)))
            continue;
        collect_own(arena, *node, &nodes);
        for (const Node *above = (*node)->parent; above && node_is_marked(*node);
             above = above->parent)
            if (node_kid(above, ROLE_CONDITION))
                node_collect(arena, node_kid(above, ROLE_CONDITION), &nodes);
        for (size_t i = first; i < nodes.count; i++)
            map_add(arena, &collected, KEY_OF(nodes.items[i]));
    }
    read_nodes(reader, nodes, INTEREST_CHANGE);
    for (size_t step = 0; step < STEPS; step++) {
        array_each (node, &function) {
            const Node *value = uses_feeding_change(reader, *node);
            if (value)
                node_collect(arena, value, &nodes);
        }
        read_nodes(reader, nodes, INTEREST_CHANGE);
    }
    read_nodes(reader, definitions_for(reader, nodes, false, SMALL_DEFINITION), INTEREST_CHANGE);
}

static void read_surroundings(ClueReader *reader, Nodes function) {
    read_nodes(reader, function, INTEREST_FUNCTION);
    read_nodes(reader, definitions_for(reader, function, false, SMALL_DEFINITION),
               INTEREST_FUNCTION);
    Nodes nodes = function;
    for (size_t step = 0; step <= STEPS; step++) {
        read_nodes(reader, definitions_for(reader, nodes, false, MOST_NODES), INTEREST_CALLEE);
        nodes = step < STEPS ? definitions_for(reader, nodes, true, MOST_NODES) : (Nodes){0};
        read_nodes(reader, nodes, INTEREST_CALLEE);
    }
}

static void read_tests(ClueReader *reader, Sources tests) {
    Strs *texts = &reader->clues->literals[INTEREST_NONE].texts;
    Strs all = {0};
    array_each (test, &tests)
        array_append(reader->arena, &all, literals_quoted(reader->arena, test->bytes));
    for (size_t i = 0; i < all.count; i += all.count / MOST_LITERALS + 1)
        add_text(reader, texts, all.items[i], LONGEST_TEXT);
}

// The units of the functions and of the change, and all nodes of the functions around those.
static void find_scope(Arena *arena, const InputClues *clues, Nodes changed, Units *units,
                       Nodes *scope) {
    Nodes roots = {0};
    Map seen = {0};
    for (size_t side = 2; side-- > 0;)
        if (clues->functions[side])
            array_push(arena, &roots, clues->functions[side]);
    array_append(arena, &roots, changed);
    array_each (root, &roots) {
        const Node *function = node_enclosing(*root, NODE_FUNCTION);
        const void *unit = (*root)->unit;
        if (map_add(arena, &seen, KEY_OF(unit)))
            array_push(arena, units, (*root)->unit);
        const void *key = function;
        if (function && map_add(arena, &seen, KEY_OF(key)))
            node_collect(arena, function, scope);
    }
}

// The statements of either version that the other lacks.
static Nodes differing_statements(Arena *arena, const Node *old, const Node *new) {
    Nodes nodes[2] = {0};
    Map hashes[2] = {0};
    Nodes differing = {0};
    for (size_t side = 0; old && new &&side < 2; side++) {
        node_collect(arena, side ? new : old, &nodes[side]);
        array_each (node, &nodes[side])
            map_add(arena, &hashes[side], KEY_OF((*node)->hash));
    }
    for (size_t side = 2; side-- > 0;)
        array_each (node, &nodes[side])
            if (node_is_marked(*node) && !map_get(&hashes[!side], KEY_OF((*node)->hash)))
                array_push(arena, &differing, *node);
    return differing;
}

const InputClues *input_clues_read(Arena *arena, const Node *old, const Node *new,
                                   const DomainCode *code) {
    InputClues *clues = NEW(arena, InputClues);
    ClueReader reader = {arena, clues};
    Nodes changed = code ? code->changed : differing_statements(arena, old, new);
    Units units = {0};
    Nodes scope = {0};
    *clues = (InputClues){{old, new}};
    find_scope(arena, clues, changed, &units, &scope);
    Map paths = {0};
    array_each (unit, &units) {
        clues->has_static_types |= (*unit)->language->syntax->has_static_types;
        clues->has_keywords |= (*unit)->language->syntax->has_keywords;
        // The two versions of a file would define nearly everything twice.
        if (map_add(arena, &paths, str_of((*unit)->source.path)))
            uses_find_definitions(&reader, *unit);
    }
    read_change(&reader, changed, scope);
    read_surroundings(&reader, scope);
    uses_merge_aliases(&reader);
    if (code)
        read_tests(&reader, code->tests);
    Nodes rest = {0};
    if (units.count)
        node_collect(arena, units.items[0]->root, &rest);
    rest.count = MIN(rest.count, MOST_NODES);
    read_nodes(&reader, rest, INTEREST_NONE);
    return clues;
}
