// What is known about the inputs, from darn.yml, the function's signature and the examples.
#include "inputs/domain.h"

#include "inputs/signature.h"
#include "inputs/values.h"
#include "lang/language.h"

#include <string.h>

enum {
    MOST_CONSTANTS = 200,
    LONGEST_CONSTANT = 40,
    MOST_SCALAR_FIELDS = 8,
    SMALL_FILE_NODES = 1000
};

static const Shape unknown_shape;

// For a function, text is its arguments as JSON, with or without the brackets, or else one string.
Input domain_input_of(const Domain *domain, Arena *arena, const Value *example) {
    Value arguments = *example;
    if (example->kind == VALUE_TEXT) {
        if (!domain->is_arguments)
            return input_of_text(example->text);
        bool is_list =
            value_parse(arena, example->text, &arguments) && arguments.kind == VALUE_LIST;
        if (!is_list && !value_parse(arena, str_of(format(arena, "[%.*s]", STR_ARG(example->text))),
                                     &arguments))
            arguments = *example;
    }
    Values values = arguments.kind == VALUE_LIST ? arguments.items : (Values){&arguments, 1};
    return domain_join(&(Domain){.is_arguments = domain->is_arguments}, arena, values);
}

static Field numbered_field(Arena *arena, const char *stem, size_t index) {
    return (Field){format(arena, "%s%zu", stem, index + 1), &unknown_shape};
}

static void infer_parameters(Arena *arena, const Node *function, Inputs examples, Domain *domain) {
    size_t count = 0;
    Fields fields = function ? signature_fields(arena, function, &count) : (Fields){0};
    size_t most = 0;
    array_each (example, &examples) {
        Values arguments = example->value.items;
        most = MAX(most, arguments.count);
        for (size_t i = 0; i < arguments.count; i++) {
            if (i == fields.count)
                array_push(arena, &fields, numbered_field(arena, "arg", i));
            fields.items[i].shape = shape_widen(arena, fields.items[i].shape, &arguments.items[i]);
        }
    }
    // A parameter with a default is varied only if an example sets it, or its type is known.
    count = MAX(count, most);
    while (examples.count == 0 && count < fields.count && fields.items[count].shape->kind)
        count++;
    fields.count = count;
    domain->fields = fields;
}

// A program's examples may all be a few numbers, or a count and that many, or any number of them.
static void infer_numbers(Arena *arena, Inputs examples, Domain *domain) {
    Fields columns = {0};
    const Shape *item = &unknown_shape;
    bool is_fixed = true;
    bool is_counted = true;
    array_each (example, &examples) {
        Strs words = str_words(arena, example->text);
        while (example == examples.items && columns.count < MIN(words.count, MOST_SCALAR_FIELDS))
            array_push(arena, &columns, numbered_field(arena, "x", columns.count));
        is_fixed &= words.count == columns.count;
        is_counted &= words.count > 0;
        for (size_t i = 0; i < words.count; i++) {
            Value number;
            if (!value_parse_number(words.items[i], &number))
                return;
            is_counted &= i > 0 || (number.kind == VALUE_INTEGER &&
                                    (size_t)number.integer == words.count - 1);
            item = shape_widen(arena, item, &number);
            if (is_fixed)
                columns.items[i].shape = shape_widen(arena, columns.items[i].shape, &number);
        }
    }
    if (is_fixed || item == &unknown_shape) {
        domain->fields = columns;
        return;
    }
    static const Shape length = {SHAPE_LENGTH, .of = "xs"};
    if (is_counted)
        array_push(arena, &domain->fields, (Field){"n", &length});
    array_push(arena, &domain->fields,
               (Field){"xs", arena_copy(arena, &(Shape){SHAPE_LIST, .item = item}, sizeof(Shape))});
}

static const Node *name_in(const Node *node) {
    node = node->kind == NODE_UNARY && node->op == OP_ADDRESS ? node->kids[0] : node;
    return node->kind == NODE_NAME ? node : NULL;
}

// A program that reads them as in scanf("%d %d", &x, &y) or `x, y = ...` has names for its numbers.
static void name_numbers(Arena *arena, const Unit *unit, Fields fields) {
    Nodes nodes = {0};
    Nodes names = {0};
    Map seen = {0};
    node_collect(arena, unit->root, &nodes);
    array_each (each, &nodes) {
        const Node *node = *each;
        const Node *parent = node->parent;
        bool is_scanned = node->op == OP_ADDRESS && parent->kind == NODE_CALL &&
                          str_is_one_of(parent->kids[0]->text, unit->language->idioms.scanners);
        bool is_unpacked =
            node->kind == NODE_NAME && parent && parent->count == fields.count &&
            parent->count > 1 && parent->parent && parent->parent->kids[0] == parent &&
            (parent->parent->kind == NODE_ASSIGN || parent->parent->kind == NODE_VARIABLE) &&
            parent->kind != NODE_INDEX && parent->kind != NODE_FIELD && names.count < fields.count;
        if ((is_scanned || is_unpacked) && name_in(node) &&
            map_add(arena, &seen, name_in(node)->text))
            array_push(arena, &names, name_in(node));
    }
    for (size_t i = 0; names.count == fields.count && i < fields.count; i++)
        if (fields.items[fields.count - 1].shape->kind != SHAPE_LIST)
            fields.items[i].name = str_terminated(arena, names.items[i]->text);
}

static void add_constant(Arena *arena, const Node *node, Map *seen, Values *constants) {
    Value constant = {VALUE_INTEGER};
    Str text = node->text;
    bool is_quoted = text.size > 2 && text.size < LONGEST_CONSTANT &&
                     (text.data[0] == '"' || text.data[0] == '\'');
    if (is_quoted && !str_contains(text, STR("\\")) && !str_contains(text, STR("%")))
        constant = value_text(str_slice(text, 1, text.size - 1));
    else if ((node->kind != NODE_NUMBER && node->kind != NODE_NAME) ||
             !(node_integer(node, &constant.integer) || value_parse_number(text, &constant)))
        return;
    if (constants->count < MOST_CONSTANTS && map_add(arena, seen, text))
        array_push(arena, constants, constant);
}

Values domain_constants(Arena *arena, Nodes nodes) {
    Values constants = {0};
    Map seen = {0};
    array_each (node, &nodes)
        if (node_is_literal(*node) || (*node)->value.kind != WIRE_UNKNOWN)
            add_constant(arena, *node, &seen, &constants);
    return constants;
}

static Values constants_in(Arena *arena, const Node *function, Units units) {
    Nodes nodes = {0};
    if (function)
        node_collect(arena, function, &nodes);
    // Those of the functions that it calls matter too, but would drown its own in a large file.
    if (function && function->unit->root->size <= SMALL_FILE_NODES)
        node_collect(arena, function->unit->root, &nodes);
    for (size_t i = 0; !function && i < MIN(units.count, MOST_SCALAR_FIELDS); i++)
        node_collect(arena, units.items[i]->root, &nodes);
    return domain_constants(arena, nodes);
}

bool domain_admits(const Domain *domain, Arena *arena, Input input) {
    Values values;
    if (domain->grammar)
        return grammar_parse(domain->grammar, arena, input.text, NULL) != NULL;
    return !domain->are_declared || domain_split(domain, arena, input, &values);
}

Error *domain_check(const Domain *domain, Arena *arena, const Example *example, Input input) {
    enum { SHOWN = 60 };
    if (domain->grammar)
        return grammar_require(
            domain->grammar, arena,
            format(arena, "%s: `%.*s`", example->origin, STR_ARG(str_head(input.text, SHOWN))),
            input.text, &(const GrammarTree *){0});
    if (domain_admits(domain, arena, input))
        return NULL;
    Buffer fields = {.arena = arena};
    array_each (field, &domain->fields)
        buffer_format(&fields, "%s%s: %s", fields.size ? ", " : "", field->name,
                      shape_name(arena, field->shape));
    return error_new(arena, ERROR_INPUT, "correct the example, or `fields`",
                     "%s: `%.*s` does not fit the fields {%s}", example->origin,
                     STR_ARG(input.text), buffer_str(&fields).data);
}

// The input of a case ends in a newline, and is JSON even where the function has a grammar.
static Input input_of_case(const Domain *domain, Arena *arena, bool is_function, Input input) {
    Value arguments = input.value;
    if (is_function && arguments.kind == VALUE_TEXT)
        value_parse(arena, input.text, &arguments);
    if (arguments.kind != VALUE_LIST)
        return input_of_text(text_without_newline(input.text));
    return domain_input_of(domain, arena, &arguments);
}

static Error *gather_examples(Arena *arena, const Config *config, Inputs seen, Domain *domain) {
    Map known = {0};
    array_each (example, &config->examples) {
        Input input = domain_input_of(domain, arena, &example->value);
        TRY(domain_check(domain, arena, example, input));
        if (map_add(arena, &known, input.text))
            array_push(arena, &domain->examples, input);
    }
    domain->given = domain->examples.count;
    array_each (each, &seen) {
        Input input = input_of_case(domain, arena, config->function_name, *each);
        bool is_call = !domain->is_arguments || input.value.kind == VALUE_LIST;
        if (is_call && domain_admits(domain, arena, input) && map_add(arena, &known, input.text))
            array_push(arena, &domain->examples, input);
    }
    return NULL;
}

Error *domain_open(Arena *arena, const Config *config, Units units, Inputs seen, Domain *domain) {
    *domain = (Domain){config->fields, .are_declared = config->fields.count > 0,
                       .is_arguments = config->function_name && !config->grammar};
    if (config->grammar)
        TRY(grammar_load(arena, config->grammar, &domain->grammar));
    TRY(gather_examples(arena, config, seen, domain));
    const Node *function = NULL;
    array_each (unit, &units)
        if (config->function_name && strcmp((*unit)->source.path, config->function_file) == 0)
            function = signature_find(arena, *unit, config->function_name);
    if (domain->is_arguments && !domain->are_declared)
        infer_parameters(arena, function, domain->examples, domain);
    if (!domain->is_arguments && !domain->grammar && !domain->are_declared) {
        infer_numbers(arena, domain->examples, domain);
        if (units.count && config->programs.count)
            name_numbers(arena, units.items[0], domain->fields);
    }
    domain->constants = constants_in(arena, function, units);
    array_each (example, &domain->examples) {
        Value values = {VALUE_LIST};
        if (domain->constants.count < MOST_CONSTANTS &&
            domain_split(domain, arena, *example, &values.items))
            value_scalars(arena, &values, &domain->constants);
    }
    return NULL;
}
