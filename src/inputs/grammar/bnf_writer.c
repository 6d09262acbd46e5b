#include "inputs/grammar/bnf_writer.h"

#include "text/encoding.h"

#include <assert.h>
#include <string.h>

enum { MOST_RARE = 500 };

// A repeated alternative is likelier to be generated. The rule `rare` comes from the samples.
static const BnfRule commons[] = {
    {"digit", "\"0\"..\"9\""},
    {"nonzero", "\"1\"..\"9\""},
    {"digits", "@digit | @digit @digits"},
    {"positive", "@nonzero | @nonzero @digits"},
    {"natural", "@digit | @nonzero @digits"},
    {"integer", "@natural | @natural | \"-\" @positive"},
    {"fraction", "\"\" | \".\" @digits"},
    {"decimal", "@natural @fraction | @natural @fraction | \"-\" @natural @fraction"},
    {"exponent", "\"e-\" @digit @digit | \"e+\" @digit @digit"},
    {"real", "@decimal | @decimal | @decimal | @decimal | @decimal | @decimal @exponent"},
    {"letter", "\"a\"..\"z\" | \"A\"..\"Z\""},
    {"mark", "\"!\" | \"#\"..\"&\" | \"(\"..\"/\" | \":\"..\"@\" | \"[\" | \"]\"..\"`\" |"
             " \"{\"..\"~\""},
    {"identifier", "@letter | @identifier @letter | @identifier @letter | @identifier @digit |"
                   " @identifier \"_\""},
    {"plain", "@letter | @letter | @letter | @digit | @mark | \" \""},
    {"phrase", "\"\" | @plain @phrase"},
    {"unusual", "\"'\" | \"\\\"\" | \"\\\\\" | @rare"},
    {"visible", "@letter | @letter | @letter | @letter | @digit | @digit | @mark | @unusual"},
    {"token", "@visible | @visible @token"},
    {"blank", "\" \" | \" \" | \" \" | \" \" | \"\\t\" | \"\\n\""},
    {"character", "@visible | @visible | @visible | @visible | @blank"},
    {"characters", "\"\" | @character @characters"},
    {"hex", "\"0\"..\"9\" | \"a\"..\"f\""},
    {"escape", "\"\\\\\\\"\" | \"\\\\\\\\\" | \"'\" | @rare"},
    {"control", "\"\\\\n\" | \"\\\\t\" | \"\\\\r\" | \"\\\\b\" | \"\\\\f\" |"
                " \"\\\\u000\" @hex | \"\\\\u001\" @hex"},
    {"glyph", "@letter | @letter | @letter | @letter | @digit | @digit | @mark | @escape"},
    {"glyphs", "@glyph | @glyph @glyphs"},
    {"gap", "\" \" | \" \" | \" \" | @control"},
    {"unit", "@glyph | @glyph | @glyph | @glyph | @gap"},
    {"units", "\"\" | @unit @units"},
    {"string", "\"\\\"\" @units \"\\\"\""},
    {"value", "@integer | @real | @string | \"true\" | \"false\" | \"null\" | \"[]\" | \"{}\" |"
              " \"[\" @values \"]\" | \"{\" @members \"}\""},
    {"values", "@value | @value \", \" @values"},
    {"members", "@string \": \" @value | @string \": \" @value \", \" @members"},
};

static BnfRule *add_rule(BnfWriter *bnf, BnfRules *rules, const char *stem) {
    BnfRule *rule = NEW(bnf->arena, BnfRule);
    rule->name = format(bnf->arena, "<%s>", stem);
    for (size_t number = 2; !map_add(bnf->arena, &bnf->names, str_of(rule->name)); number++)
        rule->name = format(bnf->arena, "<%s%zu>", stem, number);
    array_push(bnf->arena, rules, rule);
    return rule;
}

BnfRule *bnf_rule(BnfWriter *bnf, const char *stem) {
    return add_rule(bnf, &bnf->own, stem);
}

static const char *rare_characters(const BnfWriter *bnf) {
    Map seen = {0};
    const char *body = NULL;
    for (size_t i = 0; i <= bnf->samples.count; i++) {
        Str text = i ? bnf->samples.items[i - 1] : STR("\xc3\xa9");
        while (text.size && seen.count < MOST_RARE) {
            uint32_t code;
            size_t size = utf8_decode(text, &code);
            Str character = str_slice(text, 0, MAX(size, 1));
            bool is_rare = !size || code > '~' || (code < ' ' && code != '\t' && code != '\n');
            // A control character cannot stand for itself in JSON.
            if (is_rare && (code >= ' ' || !size || bnf->has_raw_controls) &&
                map_add(bnf->arena, &seen, character))
                bnf_or(bnf, &body, bnf_quote(bnf, character));
            text = str_from(text, character.size);
        }
    }
    return body;
}

static const char *expand(BnfWriter *bnf, const char *text);

static const char *common_name(BnfWriter *bnf, Str stem) {
    const BnfRule *known = map_get(&bnf->common_names, stem);
    if (known)
        return known->name;
    BnfRule *rule = add_rule(bnf, &bnf->common, str_terminated(bnf->arena, stem));
    map_put(bnf->arena, &bnf->common_names, stem, rule);
    if (str_is(stem, "rare"))
        rule->body = rare_characters(bnf);
    for (size_t i = 0; i < COUNT_OF(commons); i++)
        if (str_is(stem, commons[i].name))
            rule->body = expand(bnf, commons[i].body);
    assert(rule->body);
    return rule->name;
}

static const char *expand(BnfWriter *bnf, const char *text) {
    Buffer out = {.arena = bnf->arena};
    while (*text) {
        size_t size = *text == '@' ? strspn(text + 1, "abcdefghijklmnopqrstuvwxyz") : 0;
        if (size)
            buffer_add_string(&out, common_name(bnf, (Str){text + 1, size}));
        else
            buffer_add_byte(&out, *text);
        text += 1 + size;
    }
    return buffer_str(&out).data;
}

const char *bnf_format(BnfWriter *bnf, const char *pattern, ...) {
    va_list arguments;
    va_start(arguments, pattern);
    const char *text = format_list(bnf->arena, expand(bnf, pattern), arguments);
    va_end(arguments);
    return text;
}

void bnf_or(const BnfWriter *bnf, const char **body, const char *alternative) {
    *body = *body ? format(bnf->arena, "%s | %s", *body, alternative) : alternative;
}

const char *bnf_quote(const BnfWriter *bnf, Str text) {
    Buffer out = {.arena = bnf->arena};
    grammar_quote(&out, text);
    return buffer_str(&out).data;
}

const Grammar *bnf_finish(const BnfWriter *bnf) {
    Buffer out = {.arena = bnf->arena};
    array_each (rule, &bnf->own)
        buffer_format(&out, "%s ::= %s\n", (*rule)->name, (*rule)->body);
    array_each (rule, &bnf->common)
        buffer_format(&out, "%s ::= %s\n", (*rule)->name, (*rule)->body);
    const Grammar *grammar;
    return grammar_read(bnf->arena, "derived", buffer_str(&out), &grammar) ? NULL : grammar;
}
