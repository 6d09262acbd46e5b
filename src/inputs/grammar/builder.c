#include "inputs/grammar/builder.h"

#include "inputs/grammar/slots.h"
#include "text/encoding.h"
#include "text/spelling.h"

Error *builder_error(const GrammarBuilder *builder, size_t line, const char *hint,
                     const char *pattern, ...) {
    va_list arguments;
    va_start(arguments, pattern);
    const char *cause = format_list(builder->arena, pattern, arguments);
    va_end(arguments);
    return error_new(builder->arena, ERROR_INPUT, hint, "%s:%zu: %s", builder->file, line, cause);
}

static GrammarRule *rule_named(GrammarBuilder *builder, Str name, size_t line) {
    GrammarRule *rule = map_get(&builder->named, name);
    if (rule)
        return rule;
    rule = NEW(builder->arena, GrammarRule);
    *rule = (GrammarRule){.name = str_terminated(builder->arena, name), .line = line};
    map_put(builder->arena, &builder->named, name, rule);
    array_push(builder->arena, &builder->mentioned, rule);
    return rule;
}

GrammarTerm builder_mention(GrammarBuilder *builder, Str name, size_t line) {
    return (GrammarTerm){.rule = rule_named(builder, name, line)};
}

Error *builder_define(GrammarBuilder *builder, Str name, size_t line, GrammarRule **rule) {
    *rule = rule_named(builder, name, line);
    if ((*rule)->alternatives.count)
        return builder_error(builder, line, "join the two into one rule with several alternatives",
                             "%s is defined twice, first on line %zu", (*rule)->name,
                             (*rule)->line);
    (*rule)->line = line;
    array_push(builder->arena, &builder->defined, *rule);
    return NULL;
}

// It bears its owner's name until all names are known, and a free one can be chosen.
GrammarRule *builder_imply(GrammarBuilder *builder) {
    const GrammarRule *owner = array_last(&builder->defined);
    GrammarRule *rule = NEW(builder->arena, GrammarRule);
    *rule = (GrammarRule){.name = owner->name, .line = owner->line, .is_implied = true};
    array_push(builder->arena, &builder->implied, rule);
    return rule;
}

void builder_append(GrammarBuilder *builder, GrammarAlternative *alternative, GrammarTerm term) {
    builder->parts += term.rule ? 1 : term.text.size;
    if (!term.rule && !term.text.size)
        return;
    if (!term.rule) {
        GrammarTree *leaf = NEW(builder->arena, GrammarTree);
        leaf->text = term.text = str_copy(builder->arena, term.text);
        term.leaf = leaf;
    }
    array_push(builder->arena, alternative, term);
}

GrammarTerm builder_repeat(GrammarBuilder *builder, GrammarTerm term, char mark) {
    GrammarRule *rule = builder_imply(builder);
    GrammarAlternative fewest = {0};
    GrammarAlternative more = {0};
    if (mark == '+')
        builder_append(builder, &fewest, term);
    builder_append(builder, &more, term);
    if (mark != '?')
        builder_append(builder, &more, (GrammarTerm){.rule = rule});
    array_push(builder->arena, &rule->alternatives, fewest);
    array_push(builder->arena, &rule->alternatives, more);
    return (GrammarTerm){.rule = rule};
}

static bool has_too_many_rules(const GrammarBuilder *builder) {
    return builder->mentioned.count + builder->implied.count > GRAMMAR_MOST_RULES;
}

bool builder_is_too_large(const GrammarBuilder *builder) {
    return has_too_many_rules(builder) || builder->parts > GRAMMAR_MOST_PARTS;
}

Error *builder_check_size(const GrammarBuilder *builder, size_t line) {
    const char *hint = "keep only the part of the grammar that matters here";
    if (has_too_many_rules(builder))
        return builder_error(builder, line, hint,
                             "darn takes at most %d rules in a grammar, and each group, range and "
                             "repetition is one",
                             GRAMMAR_MOST_RULES);
    if (builder_is_too_large(builder))
        return builder_error(builder, line, hint,
                             "darn takes at most %d nonterminals and bytes of text in a grammar",
                             GRAMMAR_MOST_PARTS);
    return NULL;
}

static Error *check_defined(const GrammarBuilder *builder, const GrammarRule *rule) {
    if (rule->alternatives.count)
        return NULL;
    Buffer names = {.arena = builder->arena};
    array_each (defined, &builder->defined)
        buffer_format(&names, "%s%s", names.size ? " " : "", (*defined)->name);
    const char *meant =
        spelling_nearest(builder->arena, str_of(rule->name), buffer_str(&names).data);
    return builder_error(builder, rule->line,
                         meant ? format(builder->arena, "did you mean %s?", meant)
                               : "add a rule for it",
                         "%s is used but not defined", rule->name);
}

static void name_implied(GrammarBuilder *builder) {
    const char *owner = NULL;
    size_t number = 0;
    array_each (implied, &builder->implied) {
        GrammarRule *rule = *implied;
        if (rule->name != owner)
            number = 0;
        owner = rule->name;
        Str stem = str_of(owner);
        stem.size--;
        do
            rule->name = format(builder->arena, "%.*s-%zu>", STR_ARG(stem), ++number);
        while (!map_add(builder->arena, &builder->named, str_of(rule->name)));
    }
}

// Without a rule of that name, the first one is the start.
static GrammarRule *start_rule(GrammarBuilder *builder) {
    GrammarRule *first = builder->defined.items[0];
    GrammarRule *start = rule_named(builder, STR("<start>"), first->line);
    if (!start->alternatives.count) {
        GrammarAlternative only = {0};
        builder_append(builder, &only, (GrammarTerm){.rule = first});
        array_push(builder->arena, &start->alternatives, only);
    }
    return start;
}

static BuilderRules all_rules(GrammarBuilder *builder, GrammarRule *start) {
    BuilderRules rules = {0};
    array_push(builder->arena, &rules, start);
    array_each (rule, &builder->defined)
        if (*rule != start)
            array_push(builder->arena, &rules, *rule);
    array_append(builder->arena, &rules, builder->implied);
    for (size_t i = 0; i < rules.count; i++)
        rules.items[i]->index = i;
    return rules;
}

static Error *builder_finish(GrammarBuilder *builder, const Grammar **grammar) {
    if (!builder->defined.count)
        return builder_error(builder, 1, "write a rule such as: <start> ::= \"a\" | \"b\" <start>",
                             "the grammar has no rules");
    array_each (rule, &builder->mentioned)
        TRY(check_defined(builder, *rule));
    name_implied(builder);
    BuilderRules rules = all_rules(builder, start_rule(builder));
    TRY(builder_check_size(builder, 1));
    BuilderRules ordered = rules_in_order_of_use(builder->arena, rules);
    TRY(rules_analyse(builder, rules, ordered));
    Grammar *made = NEW(builder->arena, Grammar);
    array_append(builder->arena, &made->rules, rules);
    made->start = rules.items[0];
    made->note = builder->note;
    made->slots = slots_make(builder->arena, (const GrammarRule **)ordered.items, ordered.count);
    *grammar = made;
    return NULL;
}

Error *grammar_read(Arena *arena, const char *name, Str bytes, const Grammar **grammar) {
    Str text = encoding_as_text(arena, bytes);
    GrammarBuilder builder = {.arena = arena, .file = name, .source = text};
    bool is_json = str_starts_with(str_trim(text), STR("{"));
    TRY(is_json ? builder_read_json(&builder) : builder_read_bnf(&builder));
    return builder_finish(&builder, grammar);
}

const GrammarRule *grammar_rule(const Grammar *grammar, Str name) {
    array_each (rule, &grammar->rules)
        if (str_is(name, (*rule)->name))
            return *rule;
    return NULL;
}
