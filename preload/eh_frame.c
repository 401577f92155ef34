#include "preload/eh_frame.h"

// DWARF's numbers for registers and pointer encodings.
enum {
    BP = 6,
    SP = 7,
    RETURN_ADDRESS = 16
};
enum {
    ENCODING_POINTER = 0x00,
    ENCODING_UDATA4 = 0x03,
    ENCODING_UDATA8 = 0x04,
    ENCODING_SDATA4 = 0x0b,
    ENCODING_SDATA8 = 0x0c,
    ENCODING_FORMAT = 0x0f,
    ENCODING_FROM_HERE = 0x10,
    ENCODING_FROM_INDEX = 0x30,
};

#define SAVED_ROWS_MAX 4

struct reader {
    const unsigned char *at, *end;
    bool failed;
};

static uint64_t take_fixed(struct reader *reader, size_t size)
{
    uint64_t value = 0;
    if (size > (size_t)(reader->end - reader->at)) {
        reader->failed = true;
        return 0;
    }
    for (size_t i = 0; i < size; i++)
        value |= (uint64_t)*reader->at++ << 8 * i;
    return value;
}

static uint64_t take_leb(struct reader *reader, bool is_signed)
{
    uint64_t value = 0, byte;
    unsigned shift = 0;
    do {
        byte = take_fixed(reader, 1);
        value |= (byte & 127) << shift;
        shift += 7;
    } while (byte & 128 && shift < 64);
    return is_signed && byte & 64 && shift < 64 ? value | UINT64_MAX << shift : value;
}

static void skip_block(struct reader *reader)
{
    uint64_t size = take_leb(reader, false);
    if (size > (size_t)(reader->end - reader->at))
        reader->failed = true;
    else
        reader->at += size;
}

static uint64_t take_encoded(struct reader *reader, unsigned encoding)
{
    uint64_t base = (encoding & ~ENCODING_FORMAT) == ENCODING_FROM_HERE ? (uintptr_t)reader->at : 0;
    reader->failed |= encoding & ~(ENCODING_FORMAT | ENCODING_FROM_HERE);
    switch (encoding & ENCODING_FORMAT) {
    case ENCODING_POINTER:
    case ENCODING_UDATA8:
    case ENCODING_SDATA8:
        return base + take_fixed(reader, 8);
    case ENCODING_UDATA4:
        return base + take_fixed(reader, 4);
    case ENCODING_SDATA4:
        return base + (uint64_t)(int32_t)take_fixed(reader, 4);
    default:
        reader->failed = true;
        return 0;
    }
}

/** A reader of the length-prefixed entry at @entry. */
static struct reader open_entry(const unsigned char *entry)
{
    uint32_t length;
    memcpy(&length, entry, sizeof length);
    entry += sizeof length;
    return (struct reader){entry, entry + length, length == UINT32_MAX};
}

/** What all the functions that share a common information entry have alike. */
struct common {
    uint64_t code_alignment;
    int64_t data_alignment;
    unsigned address_encoding;
    bool has_augmentation;
    struct reader program;
};

static bool read_common(const unsigned char *entry, struct common *common)
{
    struct reader reader = open_entry(entry);
    if (take_fixed(&reader, 4) != 0 || take_fixed(&reader, 1) > 3)
        return false;
    const char *letters = (const char *)reader.at;
    while (take_fixed(&reader, 1))
        continue;
    *common =
        (struct common){.code_alignment = take_leb(&reader, false), .has_augmentation = *letters == 'z'};
    common->data_alignment = (int64_t)take_leb(&reader, true);
    if (take_leb(&reader, false) != RETURN_ADDRESS || reader.failed)
        return false;

    common->program = reader;
    if (!common->has_augmentation)
        return !*letters;
    skip_block(&common->program);
    take_leb(&reader, false);
    while (*++letters) {
        unsigned encoding = (unsigned)take_fixed(&reader, 1);
        if (*letters == 'R')
            common->address_encoding = encoding;
        else if (*letters == 'P')
            take_encoded(&reader, encoding & ENCODING_FORMAT);
        else if (*letters != 'L') // 'S' is a signal frame.
            return false;
    }
    return !reader.failed;
}

enum place {
    UNCHANGED,
    AT_OFFSET,
    UNDEFINED,
    ELSEWHERE
};

struct saved {
    enum place place;
    int64_t offset;
};

struct row {
    uint64_t frame_register;
    int64_t frame_offset;
    struct saved bp, sp, return_address;
};

struct machine {
    const struct common *common;
    uintptr_t location;
    struct row row, initial, saved_rows[SAVED_ROWS_MAX];
    unsigned saved_count;
    struct saved ignored;
};

static struct saved *column(struct machine *machine, struct row *row, uint64_t number)
{
    if (number == RETURN_ADDRESS)
        return &row->return_address;
    return number == BP ? &row->bp : number == SP ? &row->sp : &machine->ignored;
}

static void save(struct machine *machine, uint64_t number, enum place place, uint64_t factored_offset)
{
    *column(machine, &machine->row, number) =
        (struct saved){place, (int64_t)(factored_offset * (uint64_t)machine->common->data_alignment)};
}

static void restore(struct machine *machine, uint64_t number)
{
    *column(machine, &machine->row, number) = *column(machine, &machine->initial, number);
}

/** The instructions that define the end of the frame. Returns false for any other. */
static bool define_frame(struct machine *machine, struct reader *program, unsigned code)
{
    struct row *row = &machine->row;
    if (code == 0x0c || code == 0x0d || code == 0x12) // def_cfa, def_cfa_register, def_cfa_sf
        row->frame_register = take_leb(program, false);
    if (code == 0x0c || code == 0x0e) // def_cfa, def_cfa_offset
        row->frame_offset = (int64_t)take_leb(program, false);
    if (code == 0x12 || code == 0x13) // def_cfa_sf, def_cfa_offset_sf
        row->frame_offset = (int64_t)(take_leb(program, true) * (uint64_t)machine->common->data_alignment);
    if (code == 0x0f) { // def_cfa_expression
        row->frame_register = UINT64_MAX;
        skip_block(program);
    }
    return (code >= 0x0c && code <= 0x0f) || code == 0x12 || code == 0x13;
}

/** The instructions whose first operand is a register. Returns false for any other. */
static bool place_register(struct machine *machine, struct reader *program, unsigned code)
{
    uint64_t number = take_leb(program, false);
    switch (code) {
    case 0x05: // offset_extended
    case 0x11: // offset_extended_sf
        save(machine, number, AT_OFFSET, take_leb(program, code == 0x11));
        return true;
    case 0x06: // restore_extended
        restore(machine, number);
        return true;
    case 0x07: // undefined
    case 0x08: // same_value
        save(machine, number, code == 0x07 ? UNDEFINED : UNCHANGED, 0);
        return true;
    case 0x09: // register
    case 0x14: // val_offset
    case 0x15: // val_offset_sf
        save(machine, number, ELSEWHERE, take_leb(program, false));
        return true;
    case 0x10: // expression
    case 0x16: // val_expression
        save(machine, number, ELSEWHERE, 0);
        skip_block(program);
        return true;
    default:
        return false;
    }
}

static bool step(struct machine *machine, struct reader *program)
{
    unsigned code = (unsigned)take_fixed(program, 1), operand = code & 63;
    if (code >> 6 == 1) // advance_loc
        machine->location += operand * machine->common->code_alignment;
    else if (code >> 6 == 2) // offset
        save(machine, operand, AT_OFFSET, take_leb(program, false));
    else if (code >> 6 == 3) // restore
        restore(machine, operand);
    else if (code >= 0x02 && code <= 0x04) // advance_loc1, 2 and 4
        machine->location += take_fixed(program, 1u << (code - 2)) * machine->common->code_alignment;
    else if (code == 0x0a && machine->saved_count < SAVED_ROWS_MAX) // remember_state
        machine->saved_rows[machine->saved_count++] = machine->row;
    else if (code == 0x0b && machine->saved_count) // restore_state
        machine->row = machine->saved_rows[--machine->saved_count];
    else if (code == 0x2e) // GNU_args_size
        take_leb(program, false);
    else if (code != 0x00) // nop
        return define_frame(machine, program, code) || place_register(machine, program, code);
    return true;
}

static bool run(struct machine *machine, struct reader program, uintptr_t address)
{
    while (program.at < program.end && machine->location <= address && !program.failed)
        if (!step(machine, &program))
            return false;
    return !program.failed;
}

static struct rule rule_of_row(const struct row *row)
{
    if (row->return_address.place == UNDEFINED)
        return (struct rule){.kind = RULE_OUTERMOST};
    struct rule rule = {
        .frame_offset = (int32_t)row->frame_offset,
        .bp_offset = (int16_t)(row->bp.place == AT_OFFSET ? row->bp.offset : 0),
        .kind = row->frame_register == SP ? RULE_FROM_SP : RULE_FROM_BP,
    };
    bool usual_frame = (row->frame_register == SP || row->frame_register == BP) &&
                       row->sp.place == UNCHANGED && rule.frame_offset == row->frame_offset;
    bool usual_return = row->return_address.place == AT_OFFSET && row->return_address.offset == -8;
    bool usual_bp = row->bp.place == UNCHANGED || (rule.bp_offset < 0 && rule.bp_offset == row->bp.offset);
    return usual_frame && usual_return && usual_bp ? rule : (struct rule){.kind = RULE_HARD};
}

static struct rule rule_of_function(const unsigned char *entry, uintptr_t address)
{
    struct reader reader = open_entry(entry);
    struct common common;
    const unsigned char *link = reader.at;
    if (!read_common(link - take_fixed(&reader, 4), &common))
        return (struct rule){.kind = RULE_HARD};
    uintptr_t start = take_encoded(&reader, common.address_encoding);
    uint64_t size = take_encoded(&reader, common.address_encoding & ENCODING_FORMAT);
    if (!reader.failed && address - start >= size)
        return (struct rule){.kind = RULE_NO_TABLE};
    if (common.has_augmentation)
        skip_block(&reader);

    struct machine machine = {.common = &common, .location = start};
    bool understood = run(&machine, common.program, address);
    machine.initial = machine.row;
    return understood && run(&machine, reader, address) ? rule_of_row(&machine.row)
                                                        : (struct rule){.kind = RULE_HARD};
}

struct rule eh_frame_rule(uintptr_t address)
{
    struct module module;
    if (!module_find(address, &module) || !module.unwind_index)
        return (struct rule){.kind = RULE_NO_TABLE};

    // Every linker writes .eh_frame_hdr this way.
    const struct {
        unsigned char version, table_encoding, count_encoding, entry_encoding;
        int32_t table;
        uint32_t count;
        struct {
            int32_t start, description;
        } entries[];
    } *index = module.unwind_index;
    if (index->version != 1 || index->table_encoding != (ENCODING_FROM_HERE | ENCODING_SDATA4) ||
        index->count_encoding != ENCODING_UDATA4 ||
        index->entry_encoding != (ENCODING_FROM_INDEX | ENCODING_SDATA4))
        return (struct rule){.kind = RULE_HARD};

    uint32_t low = 0, high = index->count;
    while (low < high) {
        uint32_t middle = low + (high - low) / 2;
        if (index->entries[middle].start <= (intptr_t)(address - (uintptr_t)index))
            low = middle + 1;
        else
            high = middle;
    }
    if (!low)
        return (struct rule){.kind = RULE_NO_TABLE};
    return rule_of_function((const unsigned char *)index + index->entries[low - 1].description, address);
}
