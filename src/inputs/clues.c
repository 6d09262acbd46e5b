// The code is read from the change outwards: the changed statements, the assignments that they
// depend on, their function, and the values and functions of the file that those name.
#include "inputs/clues.h"

#include "inputs/literals.h"
#include "inputs/signature.h"
#include "lang/language.h"

#include <math.h>

enum {
    MOST_LITERALS = 150, // of each sort and interest
    MOST_PER_NAME = 24,
    LONGEST_TEXT = 80,
    LONGEST_PATTERN = 600,
    MOST_NODES = 12000,
    SMALL_DEFINITION = 40, // in nodes
    STEPS = 2,             // that dependences and calls are followed
};

typedef struct {
    Str target, source; // names; the first is assigned the second, or a copy of it
} Alias;

typedef struct {
    Arena *arena;
    InputClues *clues;
    Map visited;     // of nodes
    Map literals;    // those that were added
    Map definitions; // of Nodes, by name
    Array(Alias) aliases;
} Reader;

static Str bare_name(Str name) {
    size_t mangled = name.size > 1 ? str_find(str_from(name, 1), STR("__")) : STR_NOT_FOUND;
    if (mangled != STR_NOT_FOUND && name.data[0] == '_' && !str_ends_with(name, STR("__")))
        name = str_from(name, mangled + 1);
    while (name.size > 1 && (name.data[0] == '_' || name.data[0] == '#'))
        name = str_from(name, 1);
    return name;
}

const NameClues *input_clues_of(const InputClues *clues, const char *name) {
    static const NameClues none;
    const NameClues *found = clues && name ? map_get(&clues->names, bare_name(str_of(name))) : NULL;
    return found ? found : &none;
}

static NameClues *entry_of(Reader *reader, Str name) {
    NameClues *entry = map_get(&reader->clues->names, bare_name(name));
    if (!entry)
        map_put(reader->arena, &reader->clues->names, bare_name(name),
                entry = NEW(reader->arena, NameClues));
    return entry;
}

static void add_value(Reader *reader, NameClues *entry, Value value) {
    array_each (known, &entry->values)
        if (value_equal(known, &value))
            return;
    if (entry->values.count < MOST_PER_NAME)
        array_push(reader->arena, &entry->values, value);
}

static void add_name(Reader *reader, Strs *names, Str name) {
    if (name.size && names->count < MOST_PER_NAME && !strs_contain(*names, name))
        array_push(reader->arena, names, name);
}

static Str text_of(Reader *reader, const Node *node) {
    Value value;
    return node->kind == NODE_STRING && literal_value(reader->arena, node, &value) ? value.text
                                                                                   : STR("");
}

// A call such as options.get("width", 80).
static bool is_look_up(const Node *node) {
    return node->kind == NODE_CALL && node->count > 1 && node->kids[0]->kind == NODE_FIELD &&
           node->kids[1]->kind == NODE_STRING &&
           str_is_one_of(node_callee_name(node), "get pop setdefault has hasOwnProperty");
}

// The last name of a variable, a field or a look-up by a literal key; or else empty.
static Str name_of(Reader *reader, const Node *node) {
    node = node_bare(node);
    if (node->kind == NODE_NAME)
        return node->text;
    if (node->kind == NODE_FIELD && node->count == 2)
        return node->kids[1]->text;
    bool has_key = (node->kind == NODE_INDEX && node->count == 2) || is_look_up(node);
    return has_key ? text_of(reader, node->kids[1]) : STR("");
}

// What an assignment or a declaration gives, or NULL.
static const Node *assigned(const Node *node) {
    return node->kind == NODE_ASSIGN && node->count == 2 ? node->kids[1]
           : node->kind == NODE_VARIABLE                 ? node_kid(node, ROLE_VALUE)
                                                         : NULL;
}

static Str target_of(Reader *reader, const Node *node) {
    return node->kind == NODE_VARIABLE && node->symbol ? node->symbol->name
                                                       : name_of(reader, node->kids[0]);
}

static bool is_in_function(const Node *node) {
    return node->parent && node_enclosing(node->parent, NODE_FUNCTION);
}

static void find_definitions(Reader *reader, const Unit *unit) {
    Nodes nodes = {0};
    node_collect(reader->arena, unit->root, &nodes);
    array_each (each, &nodes) {
        const Node *node = *each;
        const Node *value = node->kind == NODE_FUNCTION ? node : assigned(node);
        bool is_field = node->kind == NODE_ASSIGN && node->kids[0]->kind == NODE_FIELD;
        if (!value || (value != node && !is_field && is_in_function(node) &&
                       value->kind != NODE_FUNCTION && !literal_pattern(reader->arena, value).size))
            continue;
        Str name = bare_name(value == node ? signature_name(node) : target_of(reader, node));
        Nodes *known = map_get(&reader->definitions, name);
        if (!known)
            map_put(reader->arena, &reader->definitions, name, known = NEW(reader->arena, Nodes));
        if (name.size && known->count < MOST_PER_NAME / 4)
            array_push(reader->arena, known, value);
    }
}

// The value of a literal, or of a name that the file defines once by one.
static bool value_of(Reader *reader, const Node *node, Value *value) {
    if (literal_value(reader->arena, node, value))
        return true;
    const Nodes *known = map_get(&reader->definitions, bare_name(name_of(reader, node)));
    return known && known->count == 1 && !is_in_function(known->items[0]) &&
           !(node->symbol && node->symbol->is_local) &&
           literal_value(reader->arena, known->items[0], value);
}

// A value for each type that some text names.
static void add_typed_values(Reader *reader, NameClues *entry, Str text) {
    static const char *const table[][2] = {
        {"tuple", "{'$kind': 'tuple', 'value': []}"},
        {"list|Array|Sequence", "[]"},
        {"str|Str", "'a'"},
        {"bytes|Buffer", "{'$kind': 'bytes', 'value': '61'}"},
        {"int|number|Number", "1"},
        {"float", "1.5"},
        {"bool", "true"},
        {"dict|object|Mapping", "{}"},
        {"undefined", "{'$kind': 'undefined'}"},
    };
    Value value;
    for (size_t i = 0; i < COUNT_OF(table); i++)
        if (str_contains_any(text, table[i][0]) &&
            value_decode(reader->arena, str_of(table[i][1]), &value))
            add_value(reader, entry, value);
}

static void read_comparison(Reader *reader, NameClues *entry, const Node *parent, bool is_left) {
    const Node *other = parent->kids[is_left];
    bool is_membership = parent->op == OP_IN || parent->op == OP_NOT_IN;
    Value value;
    entry->is_number |= op_is_ordering(parent->op);
    if (is_membership && !is_left)
        add_name(reader, &entry->keys, text_of(reader, other));
    else if (!value_of(reader, other, &value))
        return;
    else if (!is_membership)
        add_value(reader, entry, value);
    else
        for (size_t i = 0; value_has_items(&value) && i < value.items.count; i++)
            add_value(reader, entry, value.items.items[i]);
}

static void read_operand(Reader *reader, NameClues *entry, const Node *parent, bool is_left) {
    Value value;
    bool has_default = is_left && (parent->op == OP_OR || parent->op == OP_COALESCE);
    if (op_is_comparison(parent->op))
        read_comparison(reader, entry, parent, is_left);
    entry->is_number |=
        parent->op >= OP_SUBTRACT && parent->op <= OP_SHIFT_UNSIGNED && parent->op != OP_REMAINDER;
    entry->is_truth |= is_left && op_is_logical(parent->op);
    if (has_default && !reader->clues->has_static_types &&
        value_of(reader, parent->kids[1], &value))
        add_value(reader, entry, value);
    if (is_left && parent->op == OP_COALESCE)
        add_value(reader, entry, (Value){VALUE_NULL});
}

static void read_owner(Reader *reader, NameClues *entry, const Node *parent) {
    const Node *above = parent->parent;
    bool is_callee = above->kind == NODE_CALL && above->kids[0] == parent;
    if (parent->kind == NODE_INDEX || (is_callee && is_look_up(above)))
        add_name(reader, &entry->keys, name_of(reader, is_callee ? above : parent));
    else if (!is_callee && !node_has(parent, NODE_IS_PLACE))
        add_name(reader, &entry->fields, name_of(reader, parent));
    if (str_starts_with(str_from(parent->text, parent->kids[0]->text.size), STR("?.")))
        add_value(reader, entry, (Value){VALUE_NULL});
}

static void read_use(Reader *reader, const Node *node, DomainInterest interest) {
    Str name = name_of(reader, node);
    const Node *own = node_wrapped(node);
    const Node *parent = own->parent;
    if (name.size == 0 || !parent)
        return;
    NameClues *entry = entry_of(reader, name);
    bool is_first = parent->kids[0] == own;
    Value value;
    entry->interest = MAX(entry->interest, interest);
    entry->is_truth |= node_has(own, NODE_IS_TRUTH) || parent->op == OP_NOT;
    entry->is_called |= parent->kind == NODE_CALL && is_first;
    if (is_look_up(node) && node->count == 3 && value_of(reader, node->kids[2], &value))
        add_value(reader, entry, value);
    if (parent->kind == NODE_BINARY && parent->count == 2)
        read_operand(reader, entry, parent, is_first);
    if ((parent->kind == NODE_FIELD || parent->kind == NODE_INDEX) && is_first)
        read_owner(reader, entry, parent);
    if (interest < INTEREST_FUNCTION || reader->clues->has_static_types)
        return;
    // The words of a test of its type, as in isArray(x) or isinstance(x, str).
    if (parent->kind == NODE_CALL && parent->count > 1 && parent->kids[1] == own &&
        str_starts_with(node_callee_name(parent), STR("is")))
        add_typed_values(reader, entry,
                         parent->count > 2 ? parent->kids[2]->text : node_callee_name(parent));
    const Node *test = parent->parent;
    if (str_starts_with(parent->text, STR("typeof")) && parent->count == 1 &&
        test->kind == NODE_BINARY && test->count == 2)
        add_typed_values(reader, entry, text_of(reader, test->kids[test->kids[0] == parent]));
}

// Notes the names whose values `value` passes on whole, as `options || {}` does.
static void find_aliases(Reader *reader, const Node *target, Str name, const Node *value) {
    value = node_bare(value);
    bool copies =
        value->kind == NODE_CALL && str_is_one_of(node_callee_name(value), "assign dict copy");
    bool chooses = value->kind == NODE_CONDITIONAL || op_is_logical(value->op) ||
                   value->op == OP_COALESCE || str_starts_with_any(value->text, "{|...|**");
    Str source = name_of(reader, value);
    if (source.size && name.size)
        array_push(reader->arena, &reader->aliases, (Alias){name, source});
    bool takes_apart = source.size && str_starts_with(target->text, STR("{"));
    for (size_t i = 0; takes_apart && i < target->count; i++) {
        const Node *part = target->kids[i];
        Str key = (part->count ? part->kids[0] : part)->text;
        Value fallback;
        add_name(reader, &entry_of(reader, source)->fields, key);
        if (part->count == 2 && value_of(reader, part->kids[1], &fallback))
            add_value(reader, entry_of(reader, key), fallback);
    }
    if (copies && value->kids[0]->kind == NODE_FIELD)
        find_aliases(reader, target, name, value->kids[0]->kids[0]);
    for (size_t i = copies; !source.size && (copies || chooses) && i < value->count; i++)
        find_aliases(reader, target, name, value->kids[i]);
}

static void add_text(Reader *reader, Strs *texts, Str text, size_t longest) {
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

static void read_literal(Reader *reader, const Node *node, DomainInterest interest) {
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
static void read_nodes(Reader *reader, Nodes nodes, DomainInterest interest) {
    InputClues *clues = reader->clues;
    array_each (each, &nodes) {
        const Node *node = *each;
        if (!map_add(reader->arena, &reader->visited, KEY_OF(*each)))
            continue;
        read_literal(reader, node, interest);
        if (interest == INTEREST_NONE)
            continue;
        read_use(reader, node, interest);
        if (assigned(node))
            find_aliases(reader, node->kids[0], target_of(reader, node), assigned(node));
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
static Nodes definitions_for(Reader *reader, Nodes nodes, bool wants_functions, size_t largest) {
    Nodes found = {0};
    Map asked = {0};
    array_each (node, &nodes) {
        Str name = bare_name(name_of(reader, *node));
        const Nodes *known = map_get(&reader->definitions, name);
        if (!known || !map_add(reader->arena, &asked, name))
            continue;
        array_each (definition, known)
            if (((*definition)->kind == NODE_FUNCTION) == wants_functions &&
                (*definition)->size <= largest && !map_get(&reader->visited, KEY_OF(*definition)) &&
                reader->visited.count + found.count < MOST_NODES)
                node_collect(reader->arena, *definition, &found);
    }
    return found;
}

static void read_change(Reader *reader, Nodes changed, Nodes function) {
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
        array_each (node, &function)
            if (assigned(*node) && assigned(*node)->kind != NODE_FUNCTION &&
                entry_of(reader, target_of(reader, *node))->interest == INTEREST_CHANGE)
                node_collect(arena, assigned(*node), &nodes);
        read_nodes(reader, nodes, INTEREST_CHANGE);
    }
    read_nodes(reader, definitions_for(reader, nodes, false, SMALL_DEFINITION), INTEREST_CHANGE);
}

static void read_surroundings(Reader *reader, Nodes function) {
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

// What is done with a copy is done with the original. Later aliases depend on earlier ones.
static void merge_aliases(Reader *reader) {
    for (size_t i = reader->aliases.count; i-- > 0;) {
        NameClues target = *entry_of(reader, reader->aliases.items[i].target);
        NameClues *source = entry_of(reader, reader->aliases.items[i].source);
        array_each (key, &target.keys)
            add_name(reader, &source->keys, *key);
        array_each (field, &target.fields)
            add_name(reader, &source->fields, *field);
        array_each (value, &target.values)
            add_value(reader, source, *value);
        source->is_truth |= target.is_truth;
        source->is_number |= target.is_number;
    }
}

static void read_tests(Reader *reader, Sources tests) {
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
    Reader reader = {arena, clues};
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
            find_definitions(&reader, *unit);
    }
    read_change(&reader, changed, scope);
    read_surroundings(&reader, scope);
    merge_aliases(&reader);
    if (code)
        read_tests(&reader, code->tests);
    Nodes rest = {0};
    if (units.count)
        node_collect(arena, units.items[0]->root, &rest);
    rest.count = MIN(rest.count, MOST_NODES);
    read_nodes(&reader, rest, INTEREST_NONE);
    return clues;
}
