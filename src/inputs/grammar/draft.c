#include "inputs/grammar/draft.h"

#include "inputs/grammar/slots.h"
#include "text/encoding.h"
#include "text/spelling.h"

Error *draft_error(const Draft *draft, size_t line, const char *hint, const char *pattern, ...) {
    va_list arguments;
    va_start(arguments, pattern);
    const char *cause = format_list(draft->arena, pattern, arguments);
    va_end(arguments);
    return error_new(draft->arena, ERROR_INPUT, hint, "%s:%zu: %s", draft->file, line, cause);
}

static Rule *rule_named(Draft *draft, Str name, size_t line) {
    Rule *rule = map_get(&draft->named, name);
    if (rule)
        return rule;
    rule = NEW(draft->arena, Rule);
    *rule = (Rule){.name = str_terminated(draft->arena, name), .line = line};
    map_put(draft->arena, &draft->named, name, rule);
    array_push(draft->arena, &draft->mentioned, rule);
    return rule;
}

Term draft_mention(Draft *draft, Str name, size_t line) {
    return (Term){.rule = rule_named(draft, name, line)};
}

Error *draft_define(Draft *draft, Str name, size_t line, Rule **rule) {
    *rule = rule_named(draft, name, line);
    if ((*rule)->alternatives.count)
        return draft_error(draft, line, "join the two into one rule with several alternatives",
                           "%s is defined twice, first on line %zu", (*rule)->name, (*rule)->line);
    (*rule)->line = line;
    array_push(draft->arena, &draft->defined, *rule);
    return NULL;
}

// It bears its owner's name until all names are known, and a free one can be chosen.
Rule *draft_imply(Draft *draft) {
    const Rule *owner = array_last(&draft->defined);
    Rule *rule = NEW(draft->arena, Rule);
    *rule = (Rule){.name = owner->name, .line = owner->line, .is_implied = true};
    array_push(draft->arena, &draft->implied, rule);
    return rule;
}

void draft_append(Draft *draft, Alternative *alternative, Term term) {
    draft->parts += term.rule ? 1 : term.text.size;
    if (!term.rule && !term.text.size)
        return;
    if (!term.rule) {
        Tree *leaf = NEW(draft->arena, Tree);
        leaf->text = term.text = str_copy(draft->arena, term.text);
        term.leaf = leaf;
    }
    array_push(draft->arena, alternative, term);
}

Term draft_repeat(Draft *draft, Term term, char mark) {
    Rule *rule = draft_imply(draft);
    Alternative fewest = {0};
    Alternative more = {0};
    if (mark == '+')
        draft_append(draft, &fewest, term);
    draft_append(draft, &more, term);
    if (mark != '?')
        draft_append(draft, &more, (Term){.rule = rule});
    array_push(draft->arena, &rule->alternatives, fewest);
    array_push(draft->arena, &rule->alternatives, more);
    return (Term){.rule = rule};
}

static bool has_too_many_rules(const Draft *draft) {
    return draft->mentioned.count + draft->implied.count > GRAMMAR_MOST_RULES;
}

bool draft_is_too_large(const Draft *draft) {
    return has_too_many_rules(draft) || draft->parts > GRAMMAR_MOST_PARTS;
}

Error *draft_check_size(const Draft *draft, size_t line) {
    const char *hint = "keep only the part of the grammar that matters here";
    if (has_too_many_rules(draft))
        return draft_error(draft, line, hint,
                           "darn takes at most %d rules in a grammar, and each group, range and "
                           "repetition is one",
                           GRAMMAR_MOST_RULES);
    if (draft_is_too_large(draft))
        return draft_error(draft, line, hint,
                           "darn takes at most %d nonterminals and bytes of text in a grammar",
                           GRAMMAR_MOST_PARTS);
    return NULL;
}

static Error *check_defined(const Draft *draft, const Rule *rule) {
    if (rule->alternatives.count)
        return NULL;
    Buffer names = {.arena = draft->arena};
    array_each (defined, &draft->defined)
        buffer_format(&names, "%s%s", names.size ? " " : "", (*defined)->name);
    const char *meant = spelling_nearest(draft->arena, str_of(rule->name), buffer_str(&names).data);
    return draft_error(draft, rule->line,
                       meant ? format(draft->arena, "did you mean %s?", meant)
                             : "add a rule for it",
                       "%s is used but not defined", rule->name);
}

static void name_implied(Draft *draft) {
    const char *owner = NULL;
    size_t number = 0;
    array_each (implied, &draft->implied) {
        Rule *rule = *implied;
        if (rule->name != owner)
            number = 0;
        owner = rule->name;
        Str stem = str_of(owner);
        stem.size--;
        do
            rule->name = format(draft->arena, "%.*s-%zu>", STR_ARG(stem), ++number);
        while (!map_add(draft->arena, &draft->named, str_of(rule->name)));
    }
}

// Without a rule of that name, the first one is the start.
static Rule *start_rule(Draft *draft) {
    Rule *first = draft->defined.items[0];
    Rule *start = rule_named(draft, STR("<start>"), first->line);
    if (!start->alternatives.count) {
        Alternative only = {0};
        draft_append(draft, &only, (Term){.rule = first});
        array_push(draft->arena, &start->alternatives, only);
    }
    return start;
}

static Rules all_rules(Draft *draft, Rule *start) {
    Rules rules = {0};
    array_push(draft->arena, &rules, start);
    array_each (rule, &draft->defined)
        if (*rule != start)
            array_push(draft->arena, &rules, *rule);
    array_append(draft->arena, &rules, draft->implied);
    for (size_t i = 0; i < rules.count; i++)
        rules.items[i]->index = i;
    return rules;
}

static Error *draft_finish(Draft *draft, const Grammar **grammar) {
    if (!draft->defined.count)
        return draft_error(draft, 1, "write a rule such as: <start> ::= \"a\" | \"b\" <start>",
                           "the grammar has no rules");
    array_each (rule, &draft->mentioned)
        TRY(check_defined(draft, *rule));
    name_implied(draft);
    Rules rules = all_rules(draft, start_rule(draft));
    TRY(draft_check_size(draft, 1));
    Rules ordered = rules_in_order_of_use(draft->arena, rules);
    TRY(rules_analyse(draft, rules, ordered));
    Grammar *made = NEW(draft->arena, Grammar);
    array_append(draft->arena, &made->rules, rules);
    made->start = rules.items[0];
    made->note = draft->note;
    made->slots = slots_make(draft->arena, (const Rule **)ordered.items, ordered.count);
    *grammar = made;
    return NULL;
}

Error *grammar_read(Arena *arena, const char *name, Str bytes, const Grammar **grammar) {
    Str text = encoding_as_text(arena, bytes);
    Draft draft = {.arena = arena, .file = name, .source = text};
    bool is_json = str_starts_with(str_trim(text), STR("{"));
    TRY(is_json ? draft_read_json(&draft) : draft_read_bnf(&draft));
    return draft_finish(&draft, grammar);
}

const Rule *grammar_rule(const Grammar *grammar, Str name) {
    array_each (rule, &grammar->rules)
        if (str_is(name, (*rule)->name))
            return *rule;
    return NULL;
}
