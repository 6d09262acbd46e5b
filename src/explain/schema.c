#include "explain/schema.h"

#include "inputs/derive.h"

// Lists within a field of unknown shape are looked into this far.
enum { UNKNOWN_DEPTH = 2 };

static Kind *add_kind(Arena *arena, Schema *schema, const char *name) {
    Kind *kind = NEW(arena, Kind);
    *kind = (Kind){.name = name, .index = schema->kinds.count};
    array_push(arena, &schema->kinds, kind);
    return kind;
}

// The schema's own kinds may change while it is built.
static Kind *kind_at(Schema *schema, size_t index) {
    return (Kind *)schema->kinds.items[index];
}

static void make_room_for_holds(Arena *arena, Schema *schema) {
    for (size_t i = 0; i < schema->kinds.count; i++)
        kind_at(schema, i)->holds = NEW_ARRAY(arena, uint8_t, schema->kinds.count);
}

static bool is_chain(const Rule *rule) {
    bool repeats = false;
    array_each (alternative, &rule->alternatives) {
        size_t count = 0;
        array_each (term, alternative)
            count += term->rule == rule;
        if (count == 0)
            continue;
        if (count > 1 ||
            (alternative->items[0].rule != rule && array_last(alternative).rule != rule))
            return false;
        repeats = true;
    }
    return repeats;
}

static bool is_character(const Rule *rule, size_t depth) {
    array_each (alternative, &rule->alternatives) {
        if (alternative->count != 1)
            return false;
        const Term *term = alternative->items;
        if (term->rule ? depth == 0 || !is_character(term->rule, depth - 1) : term->text.size != 1)
            return false;
    }
    return true;
}

static void mark_whole(Schema *schema, const Rule *rule) {
    Kind *kind = kind_at(schema, rule->index);
    if (kind->is_whole)
        return;
    kind->is_whole = true;
    array_each (alternative, &rule->alternatives)
        if (alternative->count == 1 && alternative->items[0].rule)
            mark_whole(schema, alternative->items[0].rule);
}

static void find_followers(Arena *arena, Schema *schema, const Alternative *alternative) {
    Kind *last = NULL;
    array_each (term, alternative) {
        if (!term->rule)
            continue;
        Kind *kind = kind_at(schema, term->rule->index);
        if (last) {
            bool is_new = true;
            array_each (known, &last->followers)
                is_new &= *known != kind;
            if (is_new)
                array_push(arena, &last->followers, kind);
        }
        last = kind;
    }
}

// Says whether `kind` is now known to hold more.
static bool raise_holds(const Schema *schema, const Kind *kind, const Alternative *alternative) {
    bool has_risen = false;
    for (size_t held = 0; held < schema->kinds.count; held++) {
        size_t sum = 0;
        array_each (term, alternative)
            if (term->rule)
                sum += (size_t)(term->rule->index == held) +
                       schema->kinds.items[term->rule->index]->holds[held];
        if (MIN(sum, HOLDS_MANY) > kind->holds[held]) {
            kind->holds[held] = (uint8_t)MIN(sum, HOLDS_MANY);
            has_risen = true;
        }
    }
    return has_risen;
}

static void add_rules(Arena *arena, Schema *schema) {
    const Grammar *grammar = schema->grammar;
    array_each (rule, &grammar->rules) {
        Kind *kind = add_kind(arena, schema, (*rule)->name);
        kind->rule = *rule;
        kind->is_number = (*rule)->is_number;
        kind->is_real = kind->is_number && !(*rule)->is_integer;
        kind->is_text = true;
        kind->is_chain = is_chain(*rule);
        kind->is_character = is_character(*rule, 3);
    }
    schema->root = schema->kinds.items[grammar->start->index];
    mark_whole(schema, grammar->start);
    make_room_for_holds(arena, schema);
    array_each (rule, &grammar->rules)
        array_each (alternative, &(*rule)->alternatives)
            find_followers(arena, schema, alternative);
    for (bool has_risen = true; has_risen;) {
        has_risen = false;
        for (size_t i = schema->kinds.count; i-- > 0;)
            array_each (alternative, &schema->kinds.items[i]->rule->alternatives)
                has_risen |= raise_holds(schema, schema->kinds.items[i], alternative);
    }
}

static void add_members(Arena *arena, Schema *schema, Kind *kind, Fields members, const char *stem);

// `stem` is the name of its rule, without the brackets.
static Kind *add_field(Arena *arena, Schema *schema, const Kind *parent, const char *name,
                       const char *stem, const Shape *shape, size_t unknown_depth) {
    Kind *kind = add_kind(arena, schema, name);
    bool is_unknown = shape->kind == SHAPE_UNKNOWN;
    kind->shape = shape;
    kind->parent = parent;
    kind->rule =
        schema->grammar ? grammar_rule(schema->grammar, str_of(format(arena, "<%s>", stem))) : NULL;
    kind->is_real = is_unknown || shape->kind == SHAPE_FLOAT;
    kind->is_boolean = shape->kind == SHAPE_BOOL;
    kind->is_number = kind->is_real || shape->kind == SHAPE_INT || kind->is_boolean ||
                      shape->kind == SHAPE_LENGTH;
    kind->is_text = is_unknown || shape->kind == SHAPE_WORD || shape->kind == SHAPE_STRING;
    if (shape->kind == SHAPE_LIST || (is_unknown && unknown_depth < UNKNOWN_DEPTH))
        kind->item = add_field(arena, schema, kind, format(arena, "%s[]", name),
                               format(arena, "%s-item", stem), is_unknown ? shape : shape->item,
                               unknown_depth + is_unknown);
    add_members(arena, schema, kind, shape->members, stem);
    return kind;
}

static void add_members(Arena *arena, Schema *schema, Kind *kind, Fields members,
                        const char *stem) {
    for (size_t i = 0; i < members.count; i++) {
        const char *own = members.items[i].name;
        const char *member = own ? own : format(arena, "%zu", i);
        const char *name = !stem ? member
                           : own ? format(arena, "%s.%s", kind->name, own)
                                 : format(arena, "%s[%zu]", kind->name, i);
        const char *in_rule = own ? grammar_field_name(arena, own) : format(arena, "%zu", i + 1);
        Kind *added = add_field(arena, schema, kind, name,
                                stem ? format(arena, "%s-%s", stem, in_rule) : in_rule,
                                members.items[i].shape, 0);
        added->member = member;
        array_push(arena, &kind->members, added);
    }
}

static void add_fields(Arena *arena, Schema *schema) {
    Kind *root = add_kind(arena, schema, "");
    root->rule = schema->grammar ? schema->grammar->start : NULL;
    schema->root = root;
    add_members(arena, schema, root, schema->domain->fields, NULL);
    make_room_for_holds(arena, schema);
    array_each (kind, &schema->kinds) {
        Holds holds = HOLDS_ONE;
        for (const Kind *step = *kind; step->parent; step = step->parent) {
            holds = step->member ? holds : HOLDS_MANY;
            step->parent->holds[(*kind)->index] = (uint8_t)holds;
        }
    }
}

const Schema *schema_new(Arena *arena, const Domain *domain, const Grammar *grammar) {
    Schema *schema = NEW(arena, Schema);
    schema->grammar = grammar;
    schema->domain = domain && domain->fields.count > 0 ? domain : NULL;
    if (schema->domain)
        add_fields(arena, schema);
    else
        add_rules(arena, schema);
    return schema;
}

const Kind *schema_find(const Schema *schema, Str name) {
    array_each (kind, &schema->kinds)
        if (str_is(name, (*kind)->name))
            return *kind;
    return NULL;
}
