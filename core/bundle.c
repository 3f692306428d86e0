#include "core/bundle.h"

#include "core/hash.h"
#include <elf.h>
#include <string.h>

#define PAGE          4096
#define MAX_SIZE      BIT64(36)
#define MAX_ALIGNMENT BIT64(21)
#define CONTROL_BLOCK 1024 /* after FS: the self pointer, and the canary at 0x28 */
#define CANARY        UINT64_C(0x6e6f697365666c00)

static const Elf64_Ehdr *header_of(const struct nf_bundle *bundle)
{
    return (const Elf64_Ehdr *)bundle->elf;
}

static const Elf64_Phdr *segment_at(const struct nf_bundle *bundle, size_t index)
{
    const Elf64_Ehdr *header = header_of(bundle);
    return index < header->e_phnum ? (const Elf64_Phdr *)(bundle->elf + header->e_phoff) + index
                                   : NULL;
}

static const Elf64_Shdr *section_at(const struct nf_bundle *bundle, size_t index)
{
    const Elf64_Ehdr *header = header_of(bundle);
    return index < header->e_shnum ? (const Elf64_Shdr *)(bundle->elf + header->e_shoff) + index
                                   : NULL;
}

static bool in_file(const struct nf_bundle *bundle, uint64_t offset, uint64_t size)
{
    return offset <= bundle->elf_size && size <= bundle->elf_size - offset;
}

/* The entries of a section of run-time relocations; none for any other section. */
static size_t relocations_of(const struct nf_bundle *bundle, const Elf64_Shdr *section,
                             const Elf64_Rela **entries)
{
    *entries = (const Elf64_Rela *)(bundle->elf + section->sh_offset);
    bool applies = section->sh_type == SHT_RELA && section->sh_flags & SHF_ALLOC;
    return applies ? section->sh_size / sizeof **entries : 0;
}

/* Variant II of the ELF TLS layout: the block ends where FS points. */
static size_t tls_size(const Elf64_Phdr *segment)
{
    uint64_t alignment = NF_MAX(segment->p_align, 1);
    return segment->p_memsz + ((0 - segment->p_vaddr - segment->p_memsz) & (alignment - 1));
}

static bool header_is_sound(const struct nf_bundle *bundle)
{
    const Elf64_Ehdr *header = header_of(bundle);
    return bundle->elf_size >= sizeof *header && memcmp(header->e_ident, ELFMAG, SELFMAG) == 0 &&
           header->e_machine == EM_X86_64 &&
           in_file(bundle, header->e_phoff, header->e_phnum * sizeof(Elf64_Phdr)) &&
           in_file(bundle, header->e_shoff, header->e_shnum * sizeof(Elf64_Shdr));
}

static bool measure_segments(struct nf_bundle *bundle)
{
    uint64_t end = 0, first_writable = UINT64_MAX, tls = 0;
    const Elf64_Phdr *segment;
    for (size_t i = 0; (segment = segment_at(bundle, i)); i++) {
        if (!in_file(bundle, segment->p_offset, segment->p_filesz) ||
            segment->p_filesz > segment->p_memsz || segment->p_memsz > MAX_SIZE ||
            segment->p_vaddr > MAX_SIZE)
            return false;
        if (segment->p_type == PT_TLS)
            tls = tls_size(segment);
        if (segment->p_type != PT_LOAD || segment->p_memsz == 0)
            continue;
        end = NF_MAX(end, segment->p_vaddr + segment->p_memsz);
        if (segment->p_flags & PF_W)
            first_writable = NF_MIN(first_writable, segment->p_vaddr);
        else
            bundle->sealed_size = NF_MAX(bundle->sealed_size, segment->p_vaddr + segment->p_memsz);
    }
    bundle->tls_at = align_up(end + tls, bundle->alignment);
    bundle->size = bundle->tls_at + CONTROL_BLOCK;
    return first_writable >= bundle->sealed_size + PAGE &&
           header_of(bundle)->e_entry + sizeof(struct nf_bundle_table) <= end;
}

/* Sections rather than segments, which may take in the file's header and so its debug data's size.
 */
static bool scan_sections(struct nf_bundle *bundle)
{
    const Elf64_Shdr *section;
    for (size_t i = 0; (section = section_at(bundle, i)); i++) {
        uint64_t stored = section->sh_type == SHT_NOBITS ? 0 : section->sh_size;
        if (stored && !in_file(bundle, section->sh_offset, stored))
            return false;
        if (!(section->sh_flags & SHF_ALLOC))
            continue;
        uint64_t place[] = {section->sh_addr, section->sh_size};
        bundle->alignment = NF_MAX(bundle->alignment, section->sh_addralign);
        bundle->code_hash = nf_hash(place, sizeof place, bundle->code_hash);
        if (stored)
            bundle->code_hash =
                nf_hash(bundle->elf + section->sh_offset, stored, bundle->code_hash);
    }
    return bundle->alignment <= MAX_ALIGNMENT;
}

static bool check_relocations(const struct nf_bundle *bundle, struct nf_error *error)
{
    const Elf64_Shdr *section;
    for (size_t i = 0; (section = section_at(bundle, i)); i++) {
        const Elf64_Rela *entry;
        for (size_t left = relocations_of(bundle, section, &entry); left > 0; left--, entry++) {
            unsigned type = ELF64_R_TYPE(entry->r_info);
            if (type != R_X86_64_NONE && type != R_X86_64_IRELATIVE &&
                (type != R_X86_64_RELATIVE || entry->r_offset > bundle->size - 8))
                return nf_fail(error,
                               "the workloads need a relocation of type %u, which only a "
                               "dynamic linker can make; compile them with -fPIE",
                               type);
        }
    }
    return true;
}

bool nf_bundle_open(struct nf_bundle *bundle, const void *elf, size_t size, struct nf_error *error)
{
    *bundle = (struct nf_bundle){.elf = elf, .elf_size = size, .alignment = 16};
    if (!header_is_sound(bundle) || !scan_sections(bundle) || !measure_segments(bundle))
        return nf_fail(error,
                       "the workloads' ELF file is damaged, is aligned to more than 2 MiB, or "
                       "was not linked by noisefloor");
    return check_relocations(bundle, error);
}

static void relocate(const struct nf_bundle *bundle, char *base)
{
    const Elf64_Shdr *section;
    for (size_t i = 0; (section = section_at(bundle, i)); i++) {
        const Elf64_Rela *entry;
        for (size_t left = relocations_of(bundle, section, &entry); left > 0; left--, entry++) {
            uint64_t address = (uintptr_t)base + (uint64_t)entry->r_addend;
            if (ELF64_R_TYPE(entry->r_info) == R_X86_64_RELATIVE)
                memcpy(base + entry->r_offset, &address, sizeof address);
        }
    }
}

const struct nf_bundle_table *nf_bundle_load(const struct nf_bundle *bundle, void *base)
{
    char *memory = base, *tls = memory + bundle->tls_at;
    const Elf64_Phdr *segment;
    for (size_t i = 0; (segment = segment_at(bundle, i)); i++)
        if (segment->p_type == PT_LOAD)
            memcpy(memory + segment->p_vaddr, bundle->elf + segment->p_offset, segment->p_filesz);
    relocate(bundle, memory);

    /* From the loaded copy, since initial values may be addresses. */
    for (size_t i = 0; (segment = segment_at(bundle, i)); i++)
        if (segment->p_type == PT_TLS)
            memcpy(tls - tls_size(segment), memory + segment->p_vaddr, segment->p_filesz);
    uint64_t control_block[] = {(uintptr_t)tls, 0, (uintptr_t)tls, 0, 0, CANARY};
    memcpy(tls, control_block, sizeof control_block);
    return (const struct nf_bundle_table *)(memory + header_of(bundle)->e_entry);
}

const char *nf_bundle_symbol(const struct nf_bundle *bundle, uint64_t offset, uint64_t *into)
{
    const char *name = NULL;
    const Elf64_Shdr *section;
    *into = UINT64_MAX;
    for (size_t i = 0; offset < bundle->sealed_size && (section = section_at(bundle, i)); i++) {
        const Elf64_Shdr *names = section_at(bundle, section->sh_link);
        if (section->sh_type != SHT_SYMTAB || !names)
            continue;
        const Elf64_Sym *symbol = (const Elf64_Sym *)(bundle->elf + section->sh_offset);
        for (size_t left = section->sh_size / sizeof *symbol; left > 0; left--, symbol++) {
            /* Labels in assembly often have no type and no size. */
            unsigned type = ELF64_ST_TYPE(symbol->st_info);
            uint64_t distance = offset - symbol->st_value;
            bool holds = symbol->st_size ? distance < symbol->st_size : offset >= symbol->st_value;
            bool nearer = distance < *into || (distance == *into && type == STT_FUNC);
            if ((type == STT_FUNC || type == STT_NOTYPE) && holds && nearer && symbol->st_name &&
                symbol->st_name < names->sh_size) {
                name = (const char *)bundle->elf + names->sh_offset + symbol->st_name;
                *into = distance;
            }
        }
    }
    return name;
}
