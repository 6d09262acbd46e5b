#include "explain/table.h"

#include "explain/scene.h"

#include <math.h>
#include <string.h>

// The traits are those of single bytes, then of classes, then of words.
enum {
    PLACINGS = SAY_ENDS - SAY_CONTAINS + 1,
    FIRST_CLASS = 256 * PLACINGS,
    FIRST_WORD = FIRST_CLASS + CLASS_COUNT * (PLACINGS + 1),
    LONGEST_WORD = 40,
    SHORT_CORE = 12,
    MOST_ROWS = 40000,
};

typedef struct {
    Tables *tables;
    Arena *arena;
    Evidence *evidence;
    Strs words;
    Map known_words;
    Map traits_of;    // TraitList by text
    const Part **its; // by row, for the table that is being built
} Builder;

static void add_word(Builder *builder, Str word) {
    if (word.size >= 2 && word.size <= LONGEST_WORD && builder->words.count < MOST_WORDS &&
        map_add(builder->arena, &builder->known_words, word))
        array_push(builder->arena, &builder->words, word);
}

static void add_pieces(Builder *builder, Str text) {
    for (size_t size = text.size; text.size <= SHORT_CORE && size >= 2; size--)
        for (size_t start = 0; start + size <= text.size; start++)
            add_word(builder, str_slice(text, start, start + size));
}

// The texts of a shrunk input that are all of its own making.
static Strs core_texts(Arena *arena, const Sample *sample) {
    Strs texts = {0};
    array_each (part, &sample->view->parts)
        if (sample->is_core && part->text.data && (part->datum || texts.count == 0))
            array_push(arena, &texts, part->text);
    return texts;
}

const Phrase *tables_literal(const Tables *tables, Str text) {
    Phrase literal = *phrase_literal(tables->arena, text);
    if (map_get(&tables->familiar, text))
        literal.cost = MIN(literal.cost, familiar_cost);
    return arena_copy(tables->arena, &literal, sizeof literal);
}

static void add_familiar(Builder *builder, Str word) {
    add_word(builder, word);
    if (word.size > 1)
        map_put(builder->arena, &builder->tables->familiar, word, builder);
}

static void gather_words(Builder *builder, const bool *is_relevant) {
    Tables *tables = builder->tables;
    array_each (constant, &tables->constants)
        if (constant->kind == VALUE_TEXT)
            add_familiar(builder, constant->text);
    for (size_t i = tables->samples.count; i-- > 0;) {
        Strs texts = core_texts(builder->arena, tables->samples.items[i]);
        array_each (text, &texts)
            add_pieces(builder, *text);
    }
    const Schema *schema = builder->evidence->schema;
    array_each (kind, &schema->kinds)
        if (!schema->domain && (is_relevant[(*kind)->index] || (*kind)->rule->is_implied))
            array_each (alternative, &(*kind)->rule->alternatives)
                array_each (term, alternative)
                    add_familiar(builder, term->rule ? (Str){0} : term->text);
}

// Shrinking turns what does not matter into "a" or "0", and punctuation is likeliest to matter.
static Str gather_bytes(Builder *builder) {
    size_t weights[256] = {0};
    array_each (sample, &builder->tables->samples) {
        Strs texts = core_texts(builder->arena, *sample);
        array_each (text, &texts)
            for (size_t i = 0; i < text->size; i++)
                weights[(unsigned char)text->data[i]] +=
                    byte_class_has(CLASS_PUNCTUATION, text->data[i]) ? 8 : 1;
    }
    weights['a'] = weights['0'] = 0;
    array_each (constant, &builder->tables->constants)
        if (constant->kind == VALUE_TEXT && constant->text.size == 1)
            weights[(unsigned char)constant->text.data[0]] += 24;
    Buffer bytes = {.arena = builder->arena};
    for (;;) {
        size_t best = 0;
        for (size_t byte = 1; byte < 0x80; byte++)
            best = weights[byte] > weights[best] ? byte : best;
        if (weights[best] == 0)
            return buffer_str(&bytes);
        buffer_add_byte(&bytes, (char)best);
        weights[best] = 0;
    }
}

static void add_traits(Builder *builder, const Phrase *needle, Say last) {
    for (Say say = SAY_CONTAINS; say <= last; say++)
        array_push(builder->arena, &builder->tables->traits, (Trait){say, needle});
}

static void list_traits(Builder *builder) {
    Arena *arena = builder->arena;
    for (unsigned byte = 0; byte < 256; byte++)
        add_traits(builder, phrase_literal(arena, (Str){&(char){(char)byte}, 1}), SAY_ENDS);
    for (int class = 0; class < CLASS_COUNT; class ++)
        add_traits(builder, phrase_make(arena, (Phrase){SAY_CLASS, .number = class}, NULL, NULL),
                   SAY_CONSISTS);
    array_each (word, &builder->words)
        add_traits(builder, tables_literal(builder->tables, *word), SAY_ENDS);
}

static void add_placings(Arena *arena, TraitList *list, size_t first, Str text, Str needle) {
    array_push(arena, list, (uint16_t)first);
    if (str_starts_with(text, needle))
        array_push(arena, list, (uint16_t)(first + 1));
    if (str_ends_with(text, needle))
        array_push(arena, list, (uint16_t)(first + 2));
}

static TraitList traits_of(Builder *builder, Str text) {
    Arena *arena = builder->arena;
    TraitList *list = map_get(&builder->traits_of, text);
    if (list)
        return *list;
    list = NEW(arena, TraitList);
    bool has[256] = {0};
    for (size_t i = 0; i < text.size; i++) {
        size_t byte = (unsigned char)text.data[i];
        if (!has[byte] && byte < 0x80)
            add_placings(arena, list, byte * PLACINGS, text, str_slice(text, i, i + 1));
        has[byte] = true;
    }
    const Trait *traits = builder->tables->traits.items;
    for (size_t id = FIRST_CLASS; id < FIRST_WORD; id++)
        if (text_has_class(traits[id].say, text, (ByteClass)traits[id].needle->number))
            array_push(arena, list, (uint16_t)id);
    for (size_t i = 0; i < builder->words.count; i++) {
        Str word = builder->words.items[i];
        if (has[(unsigned char)word.data[0]] && has[(unsigned char)word.data[1]] &&
            str_contains(text, word))
            add_placings(arena, list, FIRST_WORD + i * PLACINGS, text, word);
    }
    map_put(arena, &builder->traits_of, text, list);
    return *list;
}

// Gives the same index, from 1, to equal keys.
typedef struct {
    uint64_t *keys;
    uint32_t *ids;
    size_t mask, count;
} Numbering;

static Numbering numbering_new(Arena *arena, size_t most) {
    size_t size = 4;
    while (size < 2 * most)
        size *= 2;
    return (Numbering){NEW_ARRAY(arena, uint64_t, size), NEW_ARRAY(arena, uint32_t, size),
                       size - 1};
}

static uint32_t numbering_add(Numbering *numbering, uint64_t key) {
    size_t slot = ((key ^ key >> 32) * 0x9E3779B97F4A7C15U) >> 40 & numbering->mask;
    while (numbering->ids[slot] && numbering->keys[slot] != key)
        slot = (slot + 1) & numbering->mask;
    if (!numbering->ids[slot])
        numbering->ids[slot] = (uint32_t)++numbering->count;
    numbering->keys[slot] = key;
    return numbering->ids[slot];
}

typedef struct {
    double number;
    Str text;
    uint32_t id;
} Reading;

static int compare_readings(const void *left, const void *right) {
    return ORDER(((const Reading *)left)->number, ((const Reading *)right)->number);
}

// Says whether it is present.
static bool take_reading(Scene *scene, const Column *column, Reading *reading, uint64_t *key) {
    if (column->sort == 's') {
        reading->text = scene_text(scene, column->feature);
        *key = str_hash(reading->text, 0);
        return reading->text.data != NULL;
    }
    reading->number = column->sort == 't' ? scene_holds(scene, column->feature)
                                          : scene_number(scene, column->feature) + 0.0;
    memcpy(key, &reading->number, sizeof *key);
    return isfinite(reading->number);
}

static void keep_values(Builder *builder, size_t rows, Reading *values, Column *column) {
    Arena *arena = builder->arena;
    if (column->sort == 's') {
        column->texts = NEW_ARRAY(arena, Str, column->values);
        column->traits = NEW_ARRAY(arena, TraitList, column->values);
        for (size_t id = 1; id < column->values; id++) {
            column->texts[id] = values[id].text;
            if (column->feature->say != SAY_OUTCOME && column->feature->say != SAY_LEAD)
                column->traits[id] = traits_of(builder, values[id].text);
        }
        return;
    }
    qsort(values + 1, column->values - 1, sizeof *values, compare_readings);
    uint32_t *sorted = NEW_ARRAY(builder->evidence->writer.arena, uint32_t, column->values);
    column->numbers = NEW_ARRAY(arena, double, column->values);
    column->costs = NEW_ARRAY(arena, double, column->values);
    for (uint32_t id = 1; id < column->values; id++) {
        sorted[values[id].id] = id;
        column->numbers[id] = values[id].number;
    }
    for (size_t row = 0; row < rows; row++)
        column->ids[row] = sorted[column->ids[row]];
}

// Whether the subject would have to run on too many parts.
static bool is_too_dear(Builder *builder, const Table *table, const Phrase *feature) {
    if (feature->say != SAY_RESULT && feature->say != SAY_OUTCOME)
        return false;
    Map texts = {0};
    for (size_t sample = 0; sample < builder->tables->samples.count; sample++)
        for (size_t row = table->starts[sample]; row < table->starts[sample + 1]; row++) {
            Scene scene = {builder->tables->samples.items[sample]->view, .it = builder->its[row]};
            const Part *part = scene_part(&scene, phrase_operand(feature, 0));
            if (part)
                map_add(builder->evidence->writer.arena, &texts, part->text);
        }
    return texts.count > MOST_PART_RUNS;
}

// Leaves out a feature that is constant, or that tells the same rows apart as a plainer one.
static void add_column(Builder *builder, Table *table, const Phrase *feature, Map *known) {
    Writer *writer = &builder->evidence->writer;
    evidence_tidy(builder->evidence);
    if (is_too_dear(builder, table, feature))
        return;
    Column column = {feature, say_facts(feature->say)->sort,
                     NEW_ARRAY(writer->arena, uint32_t, table->rows), 1};
    Numbering numbering = numbering_new(writer->arena, table->rows);
    Reading *values = NEW_ARRAY(writer->arena, Reading, table->rows + 1);
    uint64_t digest = (uint64_t)column.sort;
    for (size_t sample = 0; sample < builder->tables->samples.count; sample++)
        for (size_t row = table->starts[sample]; row < table->starts[sample + 1]; row++) {
            Scene scene = {builder->tables->samples.items[sample]->view, writer, builder->its[row]};
            Reading reading = {0};
            uint64_t key = 0;
            bool is_present = take_reading(&scene, &column, &reading, &key);
            column.ids[row] = reading.id = is_present ? numbering_add(&numbering, key) : 0;
            column.has_absent |= !is_present;
            values[reading.id] = reading;
            digest = (digest + (is_present ? key ^ key >> 32 : 1)) * 0x9E3779B97F4A7C15U;
        }
    column.values = numbering.count + 1;
    if (numbering.count + column.has_absent < 2 || !map_add(builder->arena, known, KEY_OF(digest)))
        return;
    column.ids = arena_copy(builder->arena, column.ids, table->rows * sizeof *column.ids);
    keep_values(builder, table->rows, values, &column);
    array_push(builder->arena, &table->columns, column);
}

static void add_table(Builder *builder, const Outlook *outlook, const Kind *kind) {
    Arena *arena = builder->arena;
    Samples samples = builder->tables->samples;
    Table table = {kind, .starts = NEW_ARRAY(arena, uint32_t, samples.count + 1)};
    Array(const Part *) its = {0};
    for (size_t i = 0; i < samples.count; i++) {
        const View *view = samples.items[i]->view;
        Parts parts = kind ? view_parts(view, kind, view->parts.items) : (Parts){view->by_kind, 1};
        for (size_t j = 0; j < parts.count; j++)
            array_push(arena, &its, parts.items[j]);
        table.starts[i + 1] = (uint32_t)its.count;
    }
    table.rows = its.count;
    builder->its = its.items;
    if (kind && (table.rows == 0 || table.rows > MOST_ROWS))
        return;
    Phrases features = outlook_features(outlook, kind);
    Map known = {0};
    for (size_t i = 0; i < features.count; i++)
        if (!features.items[i]->needs_subject || !evidence_is_late(builder->evidence))
            add_column(builder, &table, features.items[i], &known);
    array_push(arena, &builder->tables->tables, table);
}

// A rule that no shrunk input needs is unlikely to matter, unless the grammar is small anyway.
static const bool *find_relevant(Arena *arena, const Schema *schema, Samples samples) {
    enum { FEW_KINDS = 16 };
    bool *is_relevant = NEW_ARRAY(arena, bool, schema->kinds.count);
    memset(is_relevant, schema->domain || schema->kinds.count <= FEW_KINDS, schema->kinds.count);
    array_each (sample, &samples)
        for (size_t i = 0; (*sample)->is_core && i < (*sample)->view->parts.count; i++)
            is_relevant[(*sample)->view->parts.items[i].kind->index] = true;
    // The user never named a rule that stands for a repetition or a group.
    array_each (kind, &schema->kinds)
        is_relevant[(*kind)->index] &= schema->domain || !(*kind)->rule->is_implied;
    return is_relevant;
}

const Tables *tables_new(Arena *arena, Evidence *evidence, Samples samples, bool uses_subject) {
    const Schema *schema = evidence->schema;
    Tables *tables = NEW(arena, Tables);
    *tables =
        (Tables){arena, evidence, samples, bits_new(arena, samples.count), evidence->constants};
    for (size_t i = 0; i < samples.count; i++)
        bits_add(tables->all, i);
    Builder builder = {tables, arena, evidence};
    const bool *is_relevant = find_relevant(arena, schema, samples);
    gather_words(&builder, is_relevant);
    tables->bytes = gather_bytes(&builder);
    list_traits(&builder);
    Outlook outlook = {arena,         schema,       is_relevant, tables->constants,
                       tables->bytes, uses_subject, samples};
    add_table(&builder, &outlook, NULL);
    array_each (kind, &schema->kinds)
        if (schema->root->holds[(*kind)->index] == HOLDS_MANY && is_relevant[(*kind)->index] &&
            !(*kind)->is_chain && !((*kind)->shape && (*kind)->member))
            add_table(&builder, &outlook, *kind);
    return tables;
}
