#include "inputs/grammar/sketch.h"

#include "text/encoding.h"

#include <assert.h>
#include <string.h>

enum { MOST_RARE = 500 };

// A repeated alternative is likelier to be generated. The rule `rare` comes from the samples.
static const Line commons[] = {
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

static Line *add_line(Sketch *sketch, Lines *lines, const char *stem) {
    Line *line = NEW(sketch->arena, Line);
    line->name = format(sketch->arena, "<%s>", stem);
    for (size_t number = 2; !map_add(sketch->arena, &sketch->names, str_of(line->name)); number++)
        line->name = format(sketch->arena, "<%s%zu>", stem, number);
    array_push(sketch->arena, lines, line);
    return line;
}

Line *sketch_line(Sketch *sketch, const char *stem) {
    return add_line(sketch, &sketch->own, stem);
}

static const char *rare_characters(const Sketch *sketch) {
    Map seen = {0};
    const char *body = NULL;
    for (size_t i = 0; i <= sketch->samples.count; i++) {
        Str text = i ? sketch->samples.items[i - 1] : STR("\xc3\xa9");
        while (text.size && seen.count < MOST_RARE) {
            uint32_t code;
            size_t size = utf8_decode(text, &code);
            Str character = str_slice(text, 0, MAX(size, 1));
            bool is_rare = !size || code > '~' || (code < ' ' && code != '\t' && code != '\n');
            // A control character cannot stand for itself in JSON.
            if (is_rare && (code >= ' ' || !size || sketch->has_raw_controls) &&
                map_add(sketch->arena, &seen, character))
                sketch_or(sketch, &body, sketch_quote(sketch, character));
            text = str_from(text, character.size);
        }
    }
    return body;
}

static const char *expand(Sketch *sketch, const char *text);

static const char *common_name(Sketch *sketch, Str stem) {
    const Line *known = map_get(&sketch->common_names, stem);
    if (known)
        return known->name;
    Line *line = add_line(sketch, &sketch->common, str_terminated(sketch->arena, stem));
    map_put(sketch->arena, &sketch->common_names, stem, line);
    if (str_is(stem, "rare"))
        line->body = rare_characters(sketch);
    for (size_t i = 0; i < COUNT_OF(commons); i++)
        if (str_is(stem, commons[i].name))
            line->body = expand(sketch, commons[i].body);
    assert(line->body);
    return line->name;
}

static const char *expand(Sketch *sketch, const char *text) {
    Buffer out = {.arena = sketch->arena};
    while (*text) {
        size_t size = *text == '@' ? strspn(text + 1, "abcdefghijklmnopqrstuvwxyz") : 0;
        if (size)
            buffer_add_string(&out, common_name(sketch, (Str){text + 1, size}));
        else
            buffer_add_byte(&out, *text);
        text += 1 + size;
    }
    return buffer_str(&out).data;
}

const char *sketch_format(Sketch *sketch, const char *pattern, ...) {
    va_list arguments;
    va_start(arguments, pattern);
    const char *text = format_list(sketch->arena, expand(sketch, pattern), arguments);
    va_end(arguments);
    return text;
}

void sketch_or(const Sketch *sketch, const char **body, const char *alternative) {
    *body = *body ? format(sketch->arena, "%s | %s", *body, alternative) : alternative;
}

const char *sketch_quote(const Sketch *sketch, Str text) {
    Buffer out = {.arena = sketch->arena};
    grammar_quote(&out, text);
    return buffer_str(&out).data;
}

const Grammar *sketch_finish(const Sketch *sketch) {
    Buffer out = {.arena = sketch->arena};
    array_each (line, &sketch->own)
        buffer_format(&out, "%s ::= %s\n", (*line)->name, (*line)->body);
    array_each (line, &sketch->common)
        buffer_format(&out, "%s ::= %s\n", (*line)->name, (*line)->body);
    const Grammar *grammar;
    return grammar_read(sketch->arena, "derived", buffer_str(&out), &grammar) ? NULL : grammar;
}
