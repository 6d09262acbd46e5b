// Making, varying and simplifying inputs: by their fields, by the grammar, or else as bare text.
#include "inputs/domain.h"
#include "inputs/values.h"

static const Shape text_shape = {SHAPE_STRING};

static Shape whole_shape(const Domain *domain) {
    return (Shape){SHAPE_TUPLE, .members = domain->fields};
}

bool domain_can_generate(const Domain *domain) {
    return domain->fields.count || domain->grammar || domain->examples.count;
}

// Text with no known form keeps its layout: one number changes, or one word, or one character.
static Str mutate_text(Mint *mint, Str input) {
    static const Shape int_shape = {SHAPE_INT};
    static const Shape float_shape = {SHAPE_FLOAT};
    static const Shape word_shape = {SHAPE_WORD};
    Strs words = domain_words(mint->arena, input);
    Datum text = {DATUM_TEXT, .text = input};
    array_push(mint->arena, &mint->favoured, text);
    if (words.count == 0)
        return value_vary(mint, &text_shape, &text).text;
    Str word = words.items[random_below(mint->random, words.count)];
    Datum value = {DATUM_TEXT, .text = word};
    datum_parse_number(word, &value);
    value = value_vary(mint,
                       value.kind == DATUM_TEXT      ? &word_shape
                       : value.kind == DATUM_INTEGER ? &int_shape
                                                     : &float_shape,
                       &value);
    Span span = {(uint32_t)(word.data - input.data),
                 (uint32_t)(word.data + word.size - input.data)};
    Splice splice = {span, value.kind == DATUM_TEXT ? value.text : datum_json(mint->arena, &value)};
    if (splice.text.size)
        splices_apply(mint->arena, input, (Splices){&splice, 1}, &input);
    return input;
}

Str domain_mutate(const Domain *domain, Arena *arena, Random *random, Str input) {
    const Tree *tree = domain->grammar ? grammar_parse(domain->grammar, arena, input, NULL) : NULL;
    if (tree)
        return tree_mutate(domain->grammar, arena, random, tree)->text;
    Mint mint = {
        arena, random, {domain->constants.items, domain->constants.count, domain->constants.count}};
    Datum values = {DATUM_LIST};
    if (!domain_split(domain, arena, input, &values.items))
        return domain->is_arguments ? input : mutate_text(&mint, input);
    Shape shape = whole_shape(domain);
    value_scalars(arena, &values, &mint.made);
    Datum varied = value_vary(&mint, &shape, &values);
    return value_fits(&shape, &varied) ? domain_join(domain, arena, varied.items) : input;
}

Str domain_generate(const Domain *domain, Arena *arena, Random *random) {
    enum { MOST_MUTATIONS = 4 };
    bool has_form = domain->grammar || domain->fields.count;
    if (domain->examples.count && (!has_form || random_below(random, 4) == 0)) {
        Str input = domain->examples.items[random_below(random, domain->examples.count)];
        for (size_t i = random_below(random, MOST_MUTATIONS) + 1; i > 0; i--)
            input = domain_mutate(domain, arena, random, input);
        return input;
    }
    if (domain->grammar)
        return grammar_generate(domain->grammar, arena, random, domain->grammar->start)->text;
    Shape shape = whole_shape(domain);
    return domain_join(domain, arena,
                       value_make(&(Mint){arena, random, domain->constants}, &shape).items);
}

Strs domain_simplify(const Domain *domain, Arena *arena, Str input) {
    Strs inputs = {0};
    const Tree *tree = domain->grammar ? grammar_parse(domain->grammar, arena, input, NULL) : NULL;
    Datum values = {DATUM_LIST};
    Shape shape = whole_shape(domain);
    if (tree) {
        Trees trees = tree_simplify(domain->grammar, arena, tree);
        array_each (simpler, &trees)
            array_push(arena, &inputs, (*simpler)->text);
    } else if (domain_split(domain, arena, input, &values.items)) {
        Data all = value_simplify(arena, &shape, &values);
        array_each (simpler, &all)
            if (value_fits(&shape, simpler))
                array_push(arena, &inputs, domain_join(domain, arena, simpler->items));
    } else if (!domain->is_arguments && !domain->grammar) {
        Data all = value_simplify(arena, &text_shape, &(Datum){DATUM_TEXT, .text = input});
        array_each (simpler, &all)
            array_push(arena, &inputs, simpler->text);
    }
    return inputs;
}
