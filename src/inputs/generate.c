// Making, varying and simplifying inputs: by their fields, by the grammar, or else as bare text.
#include "inputs/call_form.h"
#include "inputs/values.h"
#include "inputs/vary/vary.h"

static const Shape text_shape = {SHAPE_STRING};

static Shape whole_shape(const Domain *domain) {
    return (Shape){SHAPE_TUPLE, .members = domain->fields};
}

bool domain_can_generate(const Domain *domain) {
    return domain->fields.count || domain->grammar || domain->examples.count;
}

// Text with no known form keeps its layout: one number changes, or one word, or one character.
static Str mutate_text(ValueGenerator *generator, Str input) {
    static const Shape int_shape = {SHAPE_INT};
    static const Shape float_shape = {SHAPE_FLOAT};
    static const Shape word_shape = {SHAPE_WORD};
    Strs words = str_words(generator->arena, input);
    Value text = {VALUE_TEXT, .text = input};
    array_push(generator->arena, &generator->favoured, text);
    if (words.count == 0)
        return value_vary(generator, &text_shape, &text).text;
    Str word = words.items[random_below(generator->random, words.count)];
    Value value = {VALUE_TEXT, .text = word};
    // Leading zeros would be lost.
    if (word.size == 1 || word.data[0] != '0' || word.data[1] == '.')
        value_parse_number(word, &value);
    value = value_vary(generator,
                       value.kind == VALUE_TEXT      ? &word_shape
                       : value.kind == VALUE_INTEGER ? &int_shape
                                                     : &float_shape,
                       &value);
    Str varied = value.kind == VALUE_TEXT ? value.text : value_print(generator->arena, &value);
    size_t at = (size_t)(word.data - input.data);
    return varied.size ? str_splice(generator->arena, input, at, at + word.size, varied) : input;
}

// The input with these values, which were made by editing `original`.
static Input joined(const Domain *domain, Arena *arena, const Value *edited,
                    const Value *original) {
    return domain_join(domain, arena, value_relink(arena, edited, original).items);
}

// A small change to a captured call, which once in `odds` may be to its state.
static Input vary_call(const Domain *domain, Arena *arena, Random *random, Input input,
                       size_t odds) {
    Varier varier = {domain, arena, random, VARY_NEAR, random_below(random, odds) == 0};
    Input varied = vary_input(&varier, input);
    varier.varies_state = true;
    return str_equal(varied.text, input.text) ? vary_input(&varier, input) : varied;
}

static Input generate_call(const Domain *domain, Arena *arena, Random *random) {
    enum { MOST_CHANGES = 3, STATE_ODDS = 10 };
    size_t among = random_below(random, domain->examples.count) + 1;
    Input input = domain->examples.items[random_below(random, among)];
    for (size_t i = random_below(random, MOST_CHANGES) + 1; i > 0; i--)
        input = vary_call(domain, arena, random, input, STATE_ODDS);
    return input;
}

Input domain_mutate(const Domain *domain, Arena *arena, Random *random, Input input) {
    enum { STATE_ODDS = 3 };
    if (domain->is_carved || (domain->is_captured && random_below(random, 2)))
        return vary_call(domain, arena, random, input, STATE_ODDS);
    const GrammarTree *tree =
        domain->grammar ? grammar_parse(domain->grammar, arena, input.text, NULL) : NULL;
    if (tree)
        return input_of_text(tree_mutate(domain->grammar, arena, random, tree)->text);
    ValueGenerator generator = {
        arena, random, {domain->constants.items, domain->constants.count, domain->constants.count}};
    Value values = {VALUE_LIST};
    if (!domain_split(domain, arena, input, &values.items))
        return domain->is_arguments ? input : input_of_text(mutate_text(&generator, input.text));
    Shape shape = whole_shape(domain);
    value_scalars(arena, &values, &generator.made);
    Value varied = value_vary(&generator, &shape, &values);
    return value_fits(&shape, &varied) ? joined(domain, arena, &varied, &values) : input;
}

Input domain_generate(const Domain *domain, Arena *arena, Random *random) {
    enum { MOST_MUTATIONS = 4 };
    if (domain->is_carved || (domain->is_captured && random_below(random, 2)))
        return generate_call(domain, arena, random);
    bool has_form = domain->grammar || domain->fields.count;
    if (domain->examples.count && (!has_form || random_below(random, 4) == 0)) {
        Input input = domain->examples.items[random_below(random, domain->examples.count)];
        for (size_t i = random_below(random, MOST_MUTATIONS) + 1; i > 0; i--)
            input = domain_mutate(domain, arena, random, input);
        return input;
    }
    if (domain->grammar)
        return input_of_text(
            grammar_generate(domain->grammar, arena, random, domain->grammar->start)->text);
    Shape shape = whole_shape(domain);
    Value made = value_make(&(ValueGenerator){arena, random, domain->constants}, &shape);
    return domain->is_captured && !value_fits(&shape, &made)
               ? generate_call(domain, arena, random)
               : domain_join(domain, arena, made.items);
}

Inputs domain_simplify(const Domain *domain, Arena *arena, Input input) {
    if (domain->is_carved)
        return call_form_simplify(domain, arena, input);
    Inputs inputs = {0};
    const GrammarTree *tree =
        domain->grammar ? grammar_parse(domain->grammar, arena, input.text, NULL) : NULL;
    Value values = {VALUE_LIST};
    Shape shape = whole_shape(domain);
    if (tree) {
        GrammarTrees trees = tree_simplify(domain->grammar, arena, tree);
        array_each (simpler, &trees)
            array_push(arena, &inputs, input_of_text((*simpler)->text));
    } else if (domain_split(domain, arena, input, &values.items)) {
        Values all = value_simplify(arena, &shape, &values);
        array_each (simpler, &all)
            if (value_fits(&shape, simpler))
                array_push(arena, &inputs, joined(domain, arena, simpler, &values));
    } else if (!domain->is_arguments && !domain->grammar) {
        Values all = value_simplify(arena, &text_shape, &input.value);
        array_each (simpler, &all)
            array_push(arena, &inputs, input_of_text(simpler->text));
    }
    return inputs;
}
