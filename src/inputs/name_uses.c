// A place is known by its last name alone, so `a.width`, `b["width"]` and `width` are one. An item
// of `xs` is known as `xs[]`.
#include "inputs/name_uses.h"

#include "inputs/literals.h"
#include "inputs/signature.h"
#include "lang/language.h"
#include "lang/parameters.h"

#include <ctype.h>

enum { MOST_PER_NAME = 24, ALIAS_PASSES = 2 };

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

static NameClues *entry_of(ClueReader *reader, Str name) {
    NameClues *entry = map_get(&reader->clues->names, bare_name(name));
    if (!entry)
        map_put(reader->arena, &reader->clues->names, bare_name(name),
                entry = NEW(reader->arena, NameClues));
    return entry;
}

static void add_value(ClueReader *reader, NameClues *entry, Value value) {
    array_each (known, &entry->values)
        if (value_equal(known, &value))
            return;
    if (entry->values.count < MOST_PER_NAME)
        array_push(reader->arena, &entry->values, value);
}

static void add_name(ClueReader *reader, Strs *names, Str name) {
    if (name.size && names->count < MOST_PER_NAME && !strs_contain(*names, name))
        array_push(reader->arena, names, name);
}

static Str text_of(ClueReader *reader, const Node *node) {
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

static Str item_name(ClueReader *reader, const Node *sequence);

// The last name of a variable, a field, an item or a look-up by a literal key; or else empty.
static Str name_of(ClueReader *reader, const Node *node) {
    node = node_bare(node);
    if (node->kind == NODE_NAME)
        return node->text;
    if (node->kind == NODE_FIELD && node->count == 2)
        return node->kids[1]->text;
    bool is_index = node->kind == NODE_INDEX && node->count == 2;
    if (is_index && node->kids[1]->kind != NODE_STRING)
        return node->kids[1]->kind == NODE_SLICE ? STR("") : item_name(reader, node->kids[0]);
    return is_index || is_look_up(node) ? text_of(reader, node->kids[1]) : STR("");
}

static Str item_name(ClueReader *reader, const Node *sequence) {
    Str name = name_of(reader, sequence);
    return name.size ? str_of(format(reader->arena, "%.*s[]", STR_ARG(name))) : name;
}

static void add_alias(ClueReader *reader, Str target, Str source) {
    if (target.size && source.size && !str_equal(target, source))
        array_push(reader->arena, &reader->aliases, (NameAlias){target, source});
}

// What an assignment or a declaration gives, or NULL.
static const Node *assigned(const Node *node) {
    return node->kind == NODE_ASSIGN && node->count == 2 ? node->kids[1]
           : node->kind == NODE_VARIABLE                 ? node_kid(node, ROLE_VALUE)
                                                         : NULL;
}

static Str target_of(ClueReader *reader, const Node *node) {
    return node->kind == NODE_VARIABLE && node->symbol ? node->symbol->name
                                                       : name_of(reader, node->kids[0]);
}

static bool is_in_function(const Node *node) {
    return node->parent && node_enclosing(node->parent, NODE_FUNCTION);
}

void uses_find_definitions(ClueReader *reader, const Unit *unit) {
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
        bool is_known = known->count && array_last(known) == value;
        if (name.size && !is_known && known->count < MOST_PER_NAME / 4)
            array_push(reader->arena, known, value);
    }
}

// The value of a literal, or of a name that the file defines once by one.
static bool value_of(ClueReader *reader, const Node *node, Value *value) {
    if (literal_value(reader->arena, node, value))
        return true;
    const Nodes *known = map_get(&reader->definitions, bare_name(name_of(reader, node)));
    return known && known->count == 1 && !is_in_function(known->items[0]) &&
           !(node->symbol && node->symbol->is_local) &&
           literal_value(reader->arena, known->items[0], value);
}

// A value for each type that some text names.
static void add_typed_values(ClueReader *reader, NameClues *entry, Str text) {
    static const char *const table[][2] = {
        {"tuple", "{'$kind': 'tuple', 'value': []}"},
        {"list|Array|Sequence", "[]"},
        {"str|Str", "'a'"},
        {"bytes|Buffer", "{'$kind': 'bytes', 'value': '61'}"},
        {"int|number|Number", "1"},
        {"float", "1.5"},
        {"bool", "true"},
        {"dict|object|Mapping", "{}"},
        {"object", "null"},
        {"undefined", "{'$kind': 'undefined'}"},
    };
    Value value;
    for (size_t i = 0; i < COUNT_OF(table); i++)
        if (str_contains_any(text, table[i][0]) &&
            value_decode(reader->arena, str_of(table[i][1]), &value))
            add_value(reader, entry, value);
}

static void read_comparison(ClueReader *reader, NameClues *entry, const Node *parent,
                            bool is_left) {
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

static void read_operand(ClueReader *reader, NameClues *entry, const Node *parent, bool is_left) {
    Value value;
    bool has_default = is_left && (parent->op == OP_OR || parent->op == OP_COALESCE);
    if (op_is_comparison(parent->op))
        read_comparison(reader, entry, parent, is_left);
    entry->is_number |=
        parent->op >= OP_SUBTRACT && parent->op <= OP_SHIFT_UNSIGNED && parent->op != OP_REMAINDER;
    entry->is_truth |= is_left && op_is_logical(parent->op);
    entry->has_default |= has_default;
    if (has_default && !reader->clues->has_static_types &&
        value_of(reader, parent->kids[1], &value))
        add_value(reader, entry, value);
    if (is_left && parent->op == OP_COALESCE)
        add_value(reader, entry, (Value){VALUE_NULL});
}

static void read_owner(ClueReader *reader, NameClues *entry, const Node *parent) {
    const Node *above = parent->parent;
    bool is_callee = above->kind == NODE_CALL && above->kids[0] == parent;
    if (parent->kind == NODE_INDEX || (is_callee && is_look_up(above)))
        add_name(reader, &entry->keys,
                 text_of(reader, is_callee && parent->kind != NODE_INDEX
                                     ? above->kids[1]
                                     : parent->kids[parent->count - 1]));
    else if (!is_callee && !node_has(parent, NODE_IS_PLACE))
        add_name(reader, &entry->fields, name_of(reader, parent));
    if (str_starts_with(str_from(parent->text, parent->kids[0]->text.size), STR("?.")))
        add_value(reader, entry, (Value){VALUE_NULL});
}

// A key such as a header's name is often looked up in any case, and kept in lower case.
static void note_in_lower_case(ClueReader *reader, Str key, DomainInterest interest) {
    char *lower = arena_copy(reader->arena, key.data, key.size);
    for (size_t i = 0; i < key.size; i++)
        lower[i] = (char)tolower((uint8_t)lower[i]);
    NameClues *entry = entry_of(reader, (Str){lower, key.size});
    entry->interest = MAX(entry->interest, interest);
}

static void read_use(ClueReader *reader, const Node *node, DomainInterest interest) {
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
    entry->has_default |= is_look_up(node);
    if (is_look_up(node))
        note_in_lower_case(reader, name, interest);
    if (is_look_up(node) && node->count == 3 && value_of(reader, node->kids[2], &value))
        add_value(reader, entry, value);
    if (parent->kind == NODE_BINARY && parent->count == 2)
        read_operand(reader, entry, parent, is_first);
    bool is_key = is_look_up(node) ||
                  (node->kind == NODE_INDEX && !str_ends_with(name, STR("[]"))) ||
                  (node->kind == NODE_FIELD && !reader->clues->has_keywords &&
                   !(parent->kind == NODE_CALL && is_first));
    if (is_key && interest == INTEREST_CHANGE)
        add_name(reader, &reader->clues->near_keys, name);
    if ((parent->kind == NODE_FIELD || parent->kind == NODE_INDEX) && is_first)
        read_owner(reader, entry, parent);
    if (interest < INTEREST_FUNCTION || reader->clues->has_static_types)
        return;
    // The words of a test of its type, as in isArray(x) or isinstance(x, str).
    if (parent->kind == NODE_CALL && parent->count > 1 && parent->kids[1] == own &&
        str_starts_with(node_callee_name(parent), STR("is")))
        add_typed_values(reader, entry,
                         parent->count > 2 ? parent->kids[2]->text : node_callee_name(parent));
    if (parent->count == 2 && is_first &&
        str_starts_with(str_from(parent->text, own->span.end - parent->span.start),
                        STR(" instanceof ")))
        add_value(reader, entry, (Value){VALUE_MAP});
    const Node *test = parent->parent;
    if (str_starts_with(parent->text, STR("typeof")) && parent->count == 1 &&
        test->kind == NODE_BINARY && test->count == 2)
        add_typed_values(reader, entry, text_of(reader, test->kids[test->kids[0] == parent]));
}

// Notes the names whose values `value` passes on whole, as `options || {}` does.
static void find_aliases(ClueReader *reader, const Node *target, Str name, const Node *value) {
    value = node_bare(value);
    bool copies =
        value->kind == NODE_CALL && str_is_one_of(node_callee_name(value), "assign dict copy");
    bool chooses = value->kind == NODE_CONDITIONAL || op_is_logical(value->op) ||
                   value->op == OP_COALESCE || str_starts_with_any(value->text, "{|...|**");
    Str source = name_of(reader, value);
    add_alias(reader, name, source);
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

// The items of a sequence get a name in a loop, and in a function that is called on each.
static void find_item_aliases(ClueReader *reader, const Node *node) {
    const Node *sequence = NULL;
    Str name = STR("");
    if (node->kind == NODE_LOOP && node->count > 2 && node->kids[0]->role == ROLE_NAME) {
        name = name_of(reader, node->kids[0]);
        sequence = node->kids[1];
    } else if (node->kind == NODE_CALL && node->count > 1 && node->kids[0]->kind == NODE_FIELD &&
               node->kids[1]->kind == NODE_FUNCTION &&
               str_is_one_of(node_callee_name(node),
                             "forEach map flatMap filter some every find")) {
        Parameters parameters = parameters_all(reader->arena, node->kids[1]);
        name = parameters.count ? parameters.items[0].name : name;
        sequence = node->kids[0]->kids[0];
    }
    if (sequence)
        add_alias(reader, name, item_name(reader, sequence));
}

// What a function of the file does with a parameter is done with its argument.
static void find_argument_aliases(ClueReader *reader, const Node *call) {
    const Nodes *known = uses_definitions(reader, call->kids[0]);
    if (!known || known->count != 1 || known->items[0]->kind != NODE_FUNCTION)
        return;
    Parameters parameters = parameters_of(reader->arena, known->items[0]);
    for (size_t i = 0; i < parameters.count && i + 1 < call->count; i++) {
        Str source = name_of(reader, call->kids[i + 1]);
        add_alias(reader, parameters.items[i].name, source);
        for (size_t at = 0; source.size && at < parameters.items[i].members.count; at++)
            add_name(reader, &entry_of(reader, source)->fields,
                     parameters.items[i].members.items[at]);
    }
}

void uses_read(ClueReader *reader, const Node *node, DomainInterest interest) {
    const Node *value = assigned(node);
    read_use(reader, node, interest);
    find_item_aliases(reader, node);
    if (node->kind == NODE_CALL && node->count > 1)
        find_argument_aliases(reader, node);
    if (!value)
        return;
    // A loop that copies each key, as in a[key] = b[key].
    const Node *place = node->kids[0];
    if (place->kind == NODE_INDEX && value->kind == NODE_INDEX && place->count == 2 &&
        value->count == 2 && place->kids[1]->hash == value->kids[1]->hash)
        add_alias(reader, name_of(reader, place->kids[0]), name_of(reader, value->kids[0]));
    Str between = str_slice(node->text, 0, value->span.start - node->span.start);
    if (node->kind == NODE_VARIABLE && str_ends_with(str_trim(between), STR(" in")))
        add_alias(reader, target_of(reader, node), item_name(reader, value));
    else
        find_aliases(reader, node->kids[0], target_of(reader, node), value);
}

const Node *uses_feeding_change(ClueReader *reader, const Node *node) {
    const Node *value = assigned(node);
    Str target = value && value->kind != NODE_FUNCTION ? target_of(reader, node) : STR("");
    return target.size && entry_of(reader, target)->interest == INTEREST_CHANGE ? value : NULL;
}

const Nodes *uses_definitions(ClueReader *reader, const Node *node) {
    Str name = name_of(reader, node);
    return name.size ? map_get(&reader->definitions, bare_name(name)) : NULL;
}

// Later aliases mostly depend on earlier ones.
void uses_merge_aliases(ClueReader *reader) {
    size_t count = reader->aliases.count;
    for (size_t i = ALIAS_PASSES * count; i-- > 0;) {
        NameClues target = *entry_of(reader, reader->aliases.items[i % count].target);
        NameClues *source = entry_of(reader, reader->aliases.items[i % count].source);
        array_each (key, &target.keys)
            add_name(reader, &source->keys, *key);
        array_each (field, &target.fields)
            add_name(reader, &source->fields, *field);
        array_each (value, &target.values)
            add_value(reader, source, *value);
        source->is_truth |= target.is_truth;
        source->is_number |= target.is_number;
        source->has_default |= target.has_default;
    }
}
