// Writing parts over live values. Pointers into other blocks wait until all blocks have their
// places, and lengths are checked last.
#include "codec.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    LARGEST_ROOM = 16 << 20,
    // For a string that may be written to, when nothing says how much room it has.
    STRING_ROOM = 4096,
    // Where no sanitizer guards a block, a pattern follows it, so that reading past its end goes
    // wrong in the same way in every build.
    MARGIN = 64,
    PATTERN = 0x55,
};

static const char wrong_type[] = "a value does not fit its type";
static const char wrong_length[] = "a length does not fit its buffer";

// A pointer or an array that is being set.
typedef struct {
    const Layout *layout;
    char *address;
    const Part *part;
    Siblings siblings; // may be empty
    int index;
    Block live;
    Wide old_length, old_capacity;
} Slot;

typedef struct {
    Codec *codec;
    const Part *parts;
    const Passed **built; // by part
    Slot **slots;         // all pointers
    size_t slot_count;
    const char *unfit;
} Decoder;

static const char *bytes_of(const Part *parts, const Part *part) {
    return (const char *)parts + part->bytes;
}

static const Part *item_named(const Part *parts, const Part *record, const char *key) {
    const Part *item = record + 1;
    for (uint32_t i = 0; i < record->count; i++, item += item->size)
        if (strcmp((const char *)parts + item->key, key) == 0)
            return item;
    return NULL;
}

bool darn_is_given(const Part *parts, const char *global) {
    return item_named(parts, parts + 1 + parts[1].size, global) != NULL;
}

static const Part *followed(const Decoder *self, const Part *part) {
    return part->kind == PART_REFERENCE ? &self->parts[part->count] : part;
}

static void require(Decoder *self, bool holds, const char *why) {
    if (!holds && !self->unfit)
        self->unfit = why;
}

static void store_pointer(char *address, const char *pointer) {
    __builtin_memcpy(address, (const void *)&pointer, sizeof pointer);
}

static bool store_integer(const Layout *layout, const Layout *member, char *address, Wide integer) {
    if (member && member->bit_width) {
        for (int bit = 0, at = member->bit_offset; bit < member->bit_width; bit++, at++)
            address[at / 8] =
                (char)((address[at / 8] & ~(1 << at % 8)) | (int)(integer >> bit & 1) << at % 8);
    } else {
        for (long i = 0; i < layout->size; i++)
            address[i] = (char)(integer >> 8 * i);
    }
    return darn_load_integer(layout, member, address) == integer &&
           (layout->kind != LAYOUT_BOOLEAN || integer >> 1 == 0);
}

// What is equal as a double keeps its further digits.
static void store_real(const Layout *layout, char *address, double real) {
    long double extended = 0;
    if (layout->size == sizeof(float)) {
        memcpy(address, &(float){(float)real}, sizeof(float));
    } else if (layout->size == sizeof real) {
        memcpy(address, &real, sizeof real);
    } else {
        memcpy(&extended, address, sizeof extended);
        extended = (double)extended == real && real != 0 ? extended : real;
        memcpy(address, &extended, sizeof extended);
    }
}

static void set_number(Decoder *self, const Layout *layout, const Layout *member, char *address,
                       const Part *part) {
    Wide integer = (Wide)(int64_t)part->high * ((Wide)1 << 64) + part->low;
    bool is_letter = part->kind == PART_TEXT && part->count == 1 && self->codec->is_plain;
    if (layout->kind == LAYOUT_REAL) {
        require(self, part->kind == PART_INTEGER || part->kind == PART_REAL, wrong_type);
        store_real(layout, address, part->real);
    } else if (is_letter) {
        store_integer(layout, member, address, *bytes_of(self->parts, part));
    } else {
        bool fits = store_integer(layout, member, address, integer) || self->codec->is_plain;
        require(self, part->kind == PART_INTEGER && fits, wrong_type);
    }
}

// The sibling with that number from 1, if it is an integer.
static const Layout *bound_member(const Slot *slot, bool is_capacity) {
    const Layout *member = slot->siblings.count ? &slot->siblings.members[slot->index] : NULL;
    int number = !member ? 0 : is_capacity ? member->capacity : member->length;
    const Layout *bound = number ? &slot->siblings.members[number - 1] : NULL;
    return bound && bound->inner->kind != LAYOUT_POINTER ? bound : NULL;
}

static char *bound_address(const Slot *slot, const Layout *bound) {
    return sibling_address(slot->siblings, (int)(bound - slot->siblings.members));
}

static Wide bound_of(const Slot *slot, bool is_capacity) {
    const Layout *bound = bound_member(slot, is_capacity);
    return bound ? darn_load_integer(bound->inner, bound, bound_address(slot, bound)) : 0;
}

static bool is_parameter(const Slot *slot) {
    return slot->siblings.count && !slot->siblings.base;
}

// The number beside a string is only known to be its length where the live call has it so.
static bool has_true_length(const Slot *slot) {
    return bound_member(slot, false) && slot->live.has_length &&
           (slot->live.address || !is_parameter(slot) ||
            !(slot->layout->inner->flags & LAYOUT_IS_CHARACTER));
}

static Passed *add_passed(Decoder *self, Passed passed) {
    Codec *codec = self->codec;
    codec->passed[codec->passed_count] = passed;
    return &codec->passed[codec->passed_count++];
}

static const Passed *passed_around(const Decoder *self, const char *address, const Layout *item) {
    const Codec *codec = self->codec;
    for (const Passed *passed = codec->passed; passed < codec->passed + codec->passed_count;
         passed++)
        if (passed->part->kind != PART_OPAQUE && layouts_agree(passed->block.item, item) &&
            (uintptr_t)address - (uintptr_t)passed->block.address < block_bytes(&passed->block) + 1)
            return passed;
    return NULL;
}

// In bytes.
static size_t room_for(Decoder *self, const Slot *slot, const Block *block, bool is_read_only) {
    const Block *live = &slot->live;
    bool is_text = block->form == FORM_TEXT;
    Wide stride = block->item->size;
    Wide needed = (Wide)block_bytes(block) + is_text;
    Wide extent = live->address ? (Wide)darn_block_size(&self->codec->memory, live->address) : 0;
    Wide room = needed;
    if (live->has_capacity && bound_member(slot, true)) {
        Wide least = (Wide)block->count + (is_text && slot->old_capacity > slot->old_length);
        require(self, bound_of(slot, true) >= least || self->codec->is_plain, wrong_length);
        Wide slack = extent ? extent - slot->old_capacity * stride : is_text;
        room = bound_of(slot, true) * stride + slack;
    } else if (is_text && !has_true_length(slot) && is_parameter(slot) &&
               bound_member(slot, false)) {
        room = bound_of(slot, false);
        require(self, is_read_only || room >= 0, wrong_length);
        room = is_read_only && room > LARGEST_ROOM ? needed : room;
    } else if (!is_read_only && (is_text || (extent && extent > (Wide)block_bytes(live)))) {
        room = extent ? extent : needed + STRING_ROOM;
    }
    require(self, room <= LARGEST_ROOM, wrong_length);
    return (size_t)(room > needed && room <= LARGEST_ROOM ? room : needed);
}

// NOLINTBEGIN(clang-analyzer-unix.Malloc): it is the program's
static char *allocate(Decoder *self, const Block *block, size_t room) {
    bool is_plain = self->codec->is_plain;
    size_t before = is_plain && block->item->kind != LAYOUT_RECORD ? MARGIN : 0;
    size_t after = is_plain || !darn_has_sanitizer() ? MARGIN : 0;
    if (is_plain && block->form == FORM_TEXT && room <= block->count + STRING_ROOM)
        room = block->count + 1 + STRING_ROOM;
    char *start = malloc(before + room + after);
    if (!start)
        abort();
    memset(start, PATTERN, before + room + after);
    return memset(start + before, 0, room);
}
// NOLINTEND(clang-analyzer-unix.Malloc)

// One that looks so already stays, since the program may have chosen those very bytes.
static void unset(const Layout *layout, char *address) {
    unsigned char first = (unsigned char)*address;
    if (layout->kind > LAYOUT_POINTER || (first != GLIBC_FILL && first != LOCAL_FILL) ||
        memcmp(address, address + 1, (size_t)layout->size - 1) != 0)
        memset(address, HEAP_FILL, (size_t)layout->size);
}

static void set_value(Decoder *self, const Layout *layout, char *address, const Part *part);

static void set_items(Decoder *self, const Block *block, const Part *part) {
    if (block->form >= FORM_TEXT) {
        memcpy(block->address, bytes_of(self->parts, part), block->count);
        return;
    }
    const Part *item = block->form == FORM_ONE ? part : part + 1;
    for (size_t i = 0; i < block->count; i++, item += item->size)
        set_value(self, block->item, block->address + i * (size_t)block->item->size, item);
}

static bool describe(Decoder *self, const Layout *item, const Part *part, Block *block) {
    static const BlockForm forms[] = {[PART_TEXT] = FORM_TEXT,
                                      [PART_BYTES] = FORM_BYTES,
                                      [PART_LIST] = FORM_LIST,
                                      [PART_RECORD] = FORM_ONE};
    bool fits = part->kind == PART_TEXT || part->kind == PART_BYTES ? layout_is_byte(item)
                : part->kind == PART_RECORD                         ? item->kind == LAYOUT_RECORD
                                            : part->kind == PART_LIST && item->size;
    require(self, fits, wrong_type);
    if (fits)
        *block =
            (Block){NULL, item, part->kind == PART_RECORD ? 1 : part->count, forms[part->kind]};
    return fits;
}

// The caller's own strings and arrays have no guards around them, and anything in their spare room.
static bool needs_guards(Decoder *self, const Slot *slot, bool is_writable) {
    const Block *live = &slot->live;
    return is_parameter(slot) && live->item->kind <= LAYOUT_REAL &&
           (live->form == FORM_TEXT || live->has_length) &&
           (!is_writable || darn_is_on_stack(live->address)) &&
           !darn_block_size(&self->codec->memory, live->address);
}

static const Passed *build(Decoder *self, const Slot *slot, const Part *part) {
    const Block *live = &slot->live;
    const Passed **built = &self->built[part - self->parts];
    Block block;
    if (*built || !describe(self, slot->layout->inner, part, &block))
        return *built;
    bool has_live = live->address && !live->why && !live->is_end;
    bool is_writable = has_live && darn_readable(&self->codec->memory, live->address, 1) &&
                       darn_is_writable(live->address);
    bool is_read_only = slot->layout->flags & LAYOUT_IS_CONSTANT || (has_live && !is_writable);
    size_t room = room_for(self, slot, &block, is_read_only);
    const Passed *claimant = has_live ? passed_around(self, live->address, block.item) : NULL;
    bool may_stay =
        has_live && live->count == block.count && bound_of(slot, true) == slot->old_capacity &&
        (live->has_length || !is_parameter(slot) || bound_of(slot, false) == slot->old_length) &&
        !(claimant && claimant->block.address == live->address) &&
        !needs_guards(self, slot, is_writable);
    bool stays =
        may_stay && (block.form >= FORM_TEXT
                         ? memcmp(live->address, bytes_of(self->parts, part), block.count) == 0
                         : is_writable);
    block.address = stays ? live->address : allocate(self, &block, room);
    if (has_live && !stays && block.form < FORM_TEXT)
        memcpy(block.address, live->address,
               block_bytes(live->count < block.count ? live : &block));
    Passed *passed = add_passed(self, (Passed){block, part});
    *built = passed;
    if (!stays || block.form < FORM_TEXT)
        set_items(self, &block, part);
    // A constant that is unchanged may be known by its address.
    if (may_stay && !stays && memcmp(block.address, live->address, block_bytes(&block)) == 0)
        passed->block.address = live->address;
    return passed;
}

static FILE *stream_in(const char *json) {
    return strstr(json, "\"stdin\"")    ? stdin
           : strstr(json, "\"stdout\"") ? stdout
           : strstr(json, "\"stderr\"") ? stderr
                                        : NULL;
}

static void set_opaque(Decoder *self, const Layout *layout, char *address, const Part *part) {
    const Codec *codec = self->codec;
    const LivePart *live = part->live - 1 < codec->live_count ? &codec->live[part->live - 1] : NULL;
    FILE *stream = stream_in(bytes_of(self->parts, part));
    if (live && same_type(live->layout, layout))
        memmove(address, live->bytes, (size_t)layout->size);
    else if (layout->kind == LAYOUT_POINTER && stream)
        store_pointer(address, (const char *)stream);
    if (layout->kind == LAYOUT_POINTER)
        require(self, darn_load_pointer(address), "an opaque value is not there in this call");
    else
        add_passed(self, (Passed){{address, layout, 1}, part, .is_inline = true});
}

static void set_array(Decoder *self, const Slot *slot) {
    Block block;
    size_t most = slot->layout->count ? (size_t)slot->layout->count : slot->live.count;
    if (!describe(self, slot->layout->inner, slot->part, &block))
        return;
    block.address = slot->address;
    require(self, block.count <= most && block.form != FORM_ONE, wrong_type);
    require(self, !has_true_length(slot) || (size_t)bound_of(slot, false) <= block.count,
            wrong_length);
    if (self->unfit)
        return;
    bool is_new_text = block.form == FORM_TEXT &&
                       (slot->live.form != FORM_TEXT || block.count != slot->live.count);
    set_items(self, &block, slot->part);
    if (is_new_text)
        memset(block.address + block.count, 0, most - block.count);
}

static void set_slot(Decoder *self, Slot *slot) {
    if (slot->layout->kind == LAYOUT_POINTER) {
        slot->part = followed(self, slot->part);
        self->slots[self->slot_count++] = slot;
    }
    if (slot->part->kind == PART_UNSET) {
        unset(slot->layout, slot->address);
    } else if (slot->part->kind == PART_OPAQUE) {
        set_opaque(self, slot->layout, slot->address, slot->part);
    } else if (slot->layout->kind == LAYOUT_ARRAY) {
        set_array(self, slot);
    } else if (slot->part->kind != PART_INSIDE) {
        const Passed *passed = slot->part->kind == PART_NULL ? NULL : build(self, slot, slot->part);
        store_pointer(slot->address, passed ? passed->block.address : NULL);
    }
}

static Slot *open_slot(Decoder *self, Slot slot) {
    Memory *memory = &self->codec->memory;
    slot.live = darn_measure(memory, slot.layout, slot.address, slot.siblings, slot.index);
    slot.old_length = bound_of(&slot, false);
    slot.old_capacity = bound_of(&slot, true);
    return memcpy(darn_scratch(memory, sizeof slot), &slot, sizeof slot);
}

static bool is_slot(const Layout *layout) {
    return layout->kind == LAYOUT_POINTER || layout->kind == LAYOUT_ARRAY;
}

// Buffers are measured by the live lengths, and built by the new ones. A member that has no item
// stays as it is.
static void set_members(Decoder *self, Siblings siblings, const Part *holder) {
    size_t count = (size_t)siblings.count;
    Slot **slots = darn_scratch(&self->codec->memory, count * sizeof *slots);
    const Part **items = darn_scratch(&self->codec->memory, count * sizeof *items);
    const Part *next = holder + 1;
    for (int i = 0; i < siblings.count; i++) {
        const Layout *member = &siblings.members[i];
        items[i] = holder->kind == PART_LIST ? next : item_named(self->parts, holder, member->name);
        next += holder->kind == PART_LIST ? next->size : 0;
        if (items[i] && is_slot(member->inner))
            slots[i] = open_slot(
                self, (Slot){member->inner, sibling_address(siblings, i), items[i], siblings, i});
    }
    for (int i = 0; i < siblings.count; i++) {
        const Layout *member = &siblings.members[i];
        if (items[i] && member->bit_width)
            set_number(self, member->inner, member, sibling_address(siblings, i), items[i]);
        else if (items[i] && !slots[i])
            set_value(self, member->inner, sibling_address(siblings, i), items[i]);
    }
    for (int i = 0; i < siblings.count && !self->unfit; i++)
        if (slots[i])
            set_slot(self, slots[i]);
}

static void set_value(Decoder *self, const Layout *layout, char *address, const Part *part) {
    if (is_slot(layout))
        set_slot(self, open_slot(self, (Slot){layout, address, part}));
    else if (part->kind == PART_UNSET)
        unset(layout, address);
    else if (part->kind == PART_OPAQUE)
        set_opaque(self, layout, address, part);
    else if (layout->kind <= LAYOUT_REAL || layout->kind == LAYOUT_VOID)
        set_number(self, layout, NULL, address, part);
    else if (layout->kind == LAYOUT_RECORD && part->kind == PART_RECORD)
        set_members(self, siblings_of(layout, address), part);
    else
        require(self, false, wrong_type);
}

// NULL when the block has no such place.
static char *follow_path(const Block *block, const char *path) {
    Layout whole = {LAYOUT_ARRAY, .count = (int)block->count, .inner = block->item};
    const Layout *layout = block->form == FORM_ONE ? block->item : &whole;
    char *address = block->address;
    while (*path) {
        size_t size = strcspn(path + 1, ".[");
        const Layout *inner = NULL;
        long index = *path == '[' ? strtol(path + 1, NULL, 10) : -1;
        if (layout->kind == LAYOUT_ARRAY && index >= 0 && index < layout->count) {
            inner = layout->inner;
            address += index * inner->size;
        }
        for (int i = 0; !inner && layout->kind == LAYOUT_RECORD && i < layout->count; i++)
            if (strlen(layout->inner[i].name) == size &&
                strncmp(layout->inner[i].name, path + 1, size) == 0) {
                inner = layout->inner[i].inner;
                address += layout->inner[i].size;
            }
        if (!inner)
            return NULL;
        layout = inner;
        path += size + 1;
    }
    return address;
}

// A block that only such pointers lead to has their type.
static void set_inside(Decoder *self, const Slot *slot) {
    const Part *base = slot->part + 1;
    const Part *at = base + base->size;
    const Passed *passed = build(self, &(Slot){slot->layout}, followed(self, base));
    if (!passed)
        return;
    const Block *block = &passed->block;
    const char *path = bytes_of(self->parts, at);
    size_t index = at->kind == PART_INTEGER && !at->high ? at->low
                   : strcmp(path, INSIDE_AT_END) == 0    ? block->count
                                                         : SIZE_MAX;
    char *address = index <= block->count   ? block->address + index * (size_t)block->item->size
                    : at->kind == PART_TEXT ? follow_path(block, path)
                                            : NULL;
    require(self, address, "a pointer lies outside its buffer");
    store_pointer(slot->address, address);
}

static void finish_slot(Decoder *self, const Slot *slot) {
    const Layout *item = slot->layout->inner;
    char *target = darn_load_pointer(slot->address);
    const Passed *passed = target ? passed_around(self, target, item) : NULL;
    Wide most = target ? slot->old_length : 0;
    if (slot->part->kind == PART_OPAQUE) {
        Block block = darn_measure(&self->codec->memory, slot->layout, slot->address,
                                   slot->siblings, slot->index);
        add_passed(self, (Passed){block, slot->part});
    } else if (passed) {
        most =
            (Wide)(passed->block.count - (size_t)((target - passed->block.address) / item->size));
    }
    Wide length = bound_of(slot, false);
    if (has_true_length(slot) && !self->codec->is_plain)
        require(self, length >= 0 && length <= most, wrong_length);
}

const char *darn_decode(Codec *codec, const Part *parts, Siblings parameters) {
    Memory *memory = &codec->memory;
    const Part *arguments = parts + 1;
    if (arguments->count != (uint32_t)parameters.count)
        return "it has another number of parameters";
    Decoder self = {codec, parts, darn_scratch(memory, parts->size * sizeof *self.built),
                    darn_scratch(memory, parts->size * sizeof *self.slots)};
    codec->parts = parts;
    codec->passed = darn_scratch(memory, parts->size * sizeof *codec->passed);
    set_members(&self, parameters, arguments);
    set_members(&self, codec->globals, arguments + arguments->size);
    for (size_t i = 0; i < self.slot_count && !self.unfit; i++)
        if (self.slots[i]->part->kind == PART_INSIDE)
            set_inside(&self, self.slots[i]);
    for (size_t i = 0; i < self.slot_count && !self.unfit; i++)
        finish_slot(&self, self.slots[i]);
    for (Passed *passed = codec->passed; passed < codec->passed + codec->passed_count; passed++)
        if (passed->part->kind == PART_OPAQUE && passed->block.why != darn_freed &&
            darn_readable(memory, passed->block.address, 1))
            passed->digest = darn_digest(memory, &passed->block);
    return self.unfit;
}
