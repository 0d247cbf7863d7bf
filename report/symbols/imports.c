#include "report/symbols/imports.h"

#include <stdbool.h>
#include <string.h>

/* False unless all the bytes are code in the file. */
static bool read_code(Elf *elf, uint64_t address, void *bytes, size_t count)
{
    size_t size = 0;
    const char *image = elf_rawfile(elf, &size);
    GElf_Phdr segment;
    for (int index = 0; image && gelf_getphdr(elf, index, &segment); index++) {
        uint64_t inside = address - segment.p_vaddr;
        if (segment.p_type != PT_LOAD || !(segment.p_flags & PF_X) || segment.p_offset > size ||
            segment.p_filesz > size - segment.p_offset || inside > segment.p_filesz ||
            count > segment.p_filesz - inside)
            continue;
        memcpy(bytes, image + segment.p_offset + inside, count);
        return true;
    }
    return false;
}

/* Where the instruction at `address` points, if it is that opcode with a 32-bit distance; or 0. */
static uint64_t x86_operand(Elf *elf, uint64_t address, const char *opcode)
{
    size_t length = strlen(opcode);
    int32_t distance;
    char bytes[16];
    if (!read_code(elf, address, bytes, length + sizeof distance) ||
        memcmp(bytes, opcode, length) != 0)
        return 0;
    memcpy(&distance, bytes + length, sizeof distance);
    return address + length + sizeof distance + (uint64_t)(int64_t)distance;
}

static uint64_t x86_slot(Elf *elf, uint64_t end)
{
    /* An indirect jump, perhaps after endbr64 and a bnd prefix. */
    static const char *const stubs[] = {"\xff\x25", "\xf2\xff\x25", "\xf3\x0f\x1e\xfa\xff\x25",
                                        "\xf3\x0f\x1e\xfa\xf2\xff\x25"};
    uint64_t stub = x86_operand(elf, end - 5, "\xe8"), slot = 0;
    for (size_t index = 0; stub && !slot && index < sizeof stubs / sizeof *stubs; index++)
        slot = x86_operand(elf, stub, stubs[index]);
    /* With -fno-plt, the call itself reads the table. */
    return slot ? slot : x86_operand(elf, end - 6, "\xff\x15");
}

static uint64_t sign_extended(uint64_t value, int bits)
{
    uint64_t sign = UINT64_C(1) << (bits - 1);
    return ((value & (2 * sign - 1)) ^ sign) - sign;
}

/* bl to a stub of [bti c;] adrp x16, PAGE; ldr x17, [x16, OFFSET]. */
static uint64_t arm_slot(Elf *elf, uint64_t address)
{
    uint32_t call, code[2];
    if (!read_code(elf, address, &call, sizeof call) || call >> 26 != 0x25)
        return 0;
    uint64_t stub = address + 4 * sign_extended(call, 26);
    if (read_code(elf, stub, code, sizeof code) && code[0] == 0xd503245f)
        stub += 4;
    if (!read_code(elf, stub, code, sizeof code) || (code[0] & 0x9f00001f) != 0x90000010 ||
        (code[1] & 0xffc003ff) != 0xf9400211)
        return 0;
    uint64_t pages = sign_extended((code[0] >> 5 << 2) | (code[0] >> 29 & 3), 21);
    return (((stub >> 12) + pages) << 12) + 8 * (uint64_t)(code[1] >> 10 & 0xfff);
}

uint64_t import_slot_of_call(Elf *elf, uint64_t offset)
{
    GElf_Ehdr header;
    if (!gelf_getehdr(elf, &header))
        return 0;
    if (header.e_machine == EM_X86_64)
        return x86_slot(elf, offset + 1);
    return header.e_machine == EM_AARCH64 ? arm_slot(elf, offset / 4 * 4) : 0;
}

static bool is_import(const GElf_Rela *relocation)
{
    uint64_t type = GELF_R_TYPE(relocation->r_info);
    return type == R_X86_64_JUMP_SLOT || type == R_X86_64_GLOB_DAT || type == R_AARCH64_JUMP_SLOT ||
           type == R_AARCH64_GLOB_DAT;
}

void imports_list(Elf *elf, void (*meet)(uint64_t slot, const char *name, void *context),
                  void *context)
{
    GElf_Shdr header, table;
    for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));) {
        if (!gelf_getshdr(section, &header) || header.sh_type != SHT_RELA ||
            !gelf_getshdr(elf_getscn(elf, header.sh_link), &table) || table.sh_type != SHT_DYNSYM)
            continue;
        Elf_Data *relocations = elf_getdata(section, NULL);
        Elf_Data *symbols = elf_getdata(elf_getscn(elf, header.sh_link), NULL);
        GElf_Rela relocation;
        GElf_Sym symbol;
        for (int index = 0; gelf_getrela(relocations, index, &relocation); index++) {
            bool has_symbol = is_import(&relocation) &&
                              gelf_getsym(symbols, (int)GELF_R_SYM(relocation.r_info), &symbol);
            const char *name = has_symbol ? elf_strptr(elf, table.sh_link, symbol.st_name) : NULL;
            if (name)
                meet(relocation.r_offset, name, context);
        }
    }
}
