// What failing probes say of the fault's place, beyond their coverage.
#include "repair/localise/coverage_private.h"

#include "os/file.h"
#include "repair/rank/rank.h"
#include "repair/tuning.h"

// The offset of line N when the frame ends in "NAME:N" for the unit's file; else SIZE_MAX.
static size_t offset_in(const Unit *unit, Str frame) {
    Str name = str_of(path_name(unit->source.path));
    size_t at = str_find(frame, name);
    if (at == STR_NOT_FOUND || (at > 0 && frame.data[at - 1] != '/' && frame.data[at - 1] != ' ') ||
        !str_starts_with(str_from(frame, at + name.size), STR(":")))
        return SIZE_MAX;
    size_t line = 0;
    for (at += name.size + 1; at < frame.size && frame.data[at] >= '0' && frame.data[at] <= '9';
         at++)
        line = line * 10 + (size_t)(frame.data[at] - '0');
    Str rest = unit->source.bytes;
    for (Str skipped; line > 1 && str_next(&rest, '\n', &skipped);)
        line--;
    return (size_t)(str_trim(rest).data - unit->source.bytes.data);
}

// False when the frame is in no editable file.
static bool blame_frame(const MutantSchema *schema, Str frame, double share, double *blame) {
    const Unit *unit = NULL;
    size_t offset = SIZE_MAX;
    bool is_known = false;
    for (size_t mark = 0; mark < schema->marks; mark++) {
        const Node *node = schema->sites.items[mark]->node;
        if (node->unit != unit)
            offset = offset_in(unit = node->unit, frame);
        const Node *function = offset == SIZE_MAX ? NULL : node_enclosing(node, NODE_FUNCTION);
        if (!function || offset < function->span.start || offset >= function->span.end)
            continue;
        bool is_on_line = span_contains(text_line_at(unit->source.bytes, (uint32_t)offset),
                                        (Span){node->span.start, node->span.start});
        blame[mark] = MAX(blame[mark], share * rank_weight(is_on_line ? FEATURE_BLAMED_LINE
                                                                      : FEATURE_BLAMED_FUNCTION));
        is_known = true;
    }
    return is_known;
}

static bool blame_report(const MutantSchema *schema, Str report, double *blame) {
    size_t frames = 0;
    for (Str line; frames < BLAMED_FRAMES && str_next(&report, '\n', &line);)
        if ((str_starts_with(str_trim(line), STR("#")) && str_contains(line, STR(" 0x"))) ||
            str_contains(line, STR(": runtime error: ")))
            frames += blame_frame(schema, line, 1 / (double)(frames + 1), blame);
    return frames > 0;
}

static bool blame_tagged(Arena *arena, const MutantSchema *schema, Str title, double *blame) {
    bool is_known = false;
    for (size_t mark = 0; str_contains(title, STR("{")) && mark < schema->marks; mark++) {
        const Node *function =
            node_enclosing(schema->sites.items[mark]->node->parent, NODE_FUNCTION);
        const Node *name = function ? node_kid(function, ROLE_NAME) : NULL;
        if (!name && function && function->parent->kind == NODE_VARIABLE)
            name = node_kid(function->parent, ROLE_NAME);
        if (name && str_contains(title, str_of(format(arena, "{%.*s}", STR_ARG(name->text))))) {
            blame[mark] = MAX(blame[mark], rank_weight(FEATURE_BLAMED_FUNCTION));
            is_known = true;
        }
    }
    return is_known;
}

void hints_apply(const Session *session, const MutantSchema *schema, Spectrum *spectrum) {
    Arena *arena = arena_new();
    double *blame = NEW_ARRAY(arena, double, schema->marks);
    bool has_hint = false;
    array_each (probe, &spectrum->failing) {
        const Outcome *outcome = session_outcome(session, *probe);
        has_hint |=
            blame_tagged(arena, schema, str_of(session_probe(session, *probe)->name), blame);
        has_hint |= blame_report(
            schema, session_runner(session)->runs_tests ? outcome->output : outcome->errors, blame);
    }
    spectrum->highest = has_hint ? 0 : spectrum->highest;
    for (size_t mark = 0; has_hint && mark < schema->marks; mark++) {
        if (spectrum->suspicion[mark] > 0)
            spectrum->suspicion[mark] =
                rank_weight(FEATURE_OCHIAI) * spectrum->suspicion[mark] + blame[mark];
        spectrum->highest = MAX(spectrum->highest, spectrum->suspicion[mark]);
    }
    arena_free(arena);
}
