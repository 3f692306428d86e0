#include "host/image/embed.h"
#include "abi/embedding.h"
#include "host/cli/cli.h"
#include <elf.h>
#include <stdlib.h>
#include <string.h>

#define PAGE 4096

/* Microsoft's "PE Format": offsets from the signature, whose own offset is at PE_POINTER. */
#define PE_POINTER             0x3c
#define PE_SECTION_COUNT       6
#define PE_OPTIONAL_SIZE       20
#define PE_OPTIONAL            24
#define PE_DATA_SIZE           (PE_OPTIONAL + 8)
#define PE_IMAGE_SIZE          (PE_OPTIONAL + 56)
#define PE_CHECKSUM            (PE_OPTIONAL + 64)
#define PE_DLL_CHARACTERISTICS (PE_OPTIONAL + 70)
#define PE_NX_COMPAT           0x100

struct pe_section {
    char name[8];
    uint32_t memory_size, address, file_size, file_offset;
    uint32_t unused[3], characteristics;
};

/* A file as it was built, with nothing embedded. */
struct blank {
    char *path;
    struct bytes file;
};

static struct blank blank_read(const char *name)
{
    struct blank blank = {.path = support_path(name)};
    blank.file = must_read(blank.path);
    return blank;
}

static void blank_require(const struct blank *blank, bool condition)
{
    if (!condition)
        die("%s is damaged; build or install noisefloor again", blank->path);
}

static void *blank_at(const struct blank *blank, size_t offset, size_t size)
{
    blank_require(blank, offset <= blank->file.size && size <= blank->file.size - offset);
    return blank->file.data + offset;
}

static size_t embedded_size(const struct bytes *contents)
{
    return align_up(sizeof(struct nf_embedded) + contents->size, PAGE);
}

/* The blank up to the offset, and then the contents behind their header. Frees the blank. */
static struct bytes blank_fill(struct blank *blank, size_t offset, const struct bytes *contents)
{
    struct bytes out = {.size = offset + embedded_size(contents)};
    struct nf_embedded header = {.size = contents->size};
    out.data = xcalloc(out.size, 1);
    memcpy(out.data, blank->file.data, NF_MIN(offset, blank->file.size));
    memcpy(out.data + offset, &header, sizeof header);
    memcpy(out.data + offset + sizeof header, contents->data, contents->size);
    free(blank->file.data);
    free(blank->path);
    return out;
}

struct bytes embed_elf(const struct bytes *payload)
{
    if (payload->size > NF_MAX_PAYLOAD_SIZE)
        die("the workloads take %zu MiB, and an image holds %zu; make large data in setup instead",
            payload->size >> 20, (size_t)(NF_MAX_PAYLOAD_SIZE >> 20));
    struct blank kernel = blank_read("kernel.elf");
    const Elf64_Ehdr *header = blank_at(&kernel, 0, sizeof *header);
    blank_require(&kernel, memcmp(header->e_ident, ELFMAG, SELFMAG) == 0);
    Elf64_Phdr *last =
        blank_at(&kernel, header->e_phoff + (header->e_phnum - 1) * sizeof *last, sizeof *last);
    blank_require(&kernel, last->p_memsz == sizeof(struct nf_embedded));
    blank_at(&kernel, header->e_shoff, header->e_shnum * sizeof(Elf64_Shdr));

    last->p_offset = align_up(kernel.file.size, PAGE);
    last->p_filesz = last->p_memsz = embedded_size(payload);
    return blank_fill(&kernel, last->p_offset, payload);
}

struct bytes embed_efi(const struct bytes *payload)
{
    struct bytes elf = embed_elf(payload);
    struct blank loader = blank_read("loader.efi");
    size_t signature = *(uint32_t *)blank_at(&loader, PE_POINTER, 4);
    char *pe = blank_at(&loader, signature, PE_DLL_CHARACTERISTICS + 2);
    size_t sections = signature + PE_OPTIONAL + *(uint16_t *)(pe + PE_OPTIONAL_SIZE);
    size_t count = *(uint16_t *)(pe + PE_SECTION_COUNT);
    struct pe_section *last =
        blank_at(&loader, sections + (count - 1) * sizeof *last, sizeof *last);
    blank_require(&loader, memcmp(last->name, ".kernel", sizeof last->name) == 0);
    blank_at(&loader, last->file_offset, last->file_size);

    *(uint32_t *)(pe + PE_DATA_SIZE) += embedded_size(&elf) - last->file_size;
    last->file_size = last->memory_size = embedded_size(&elf);
    *(uint32_t *)(pe + PE_IMAGE_SIZE) = last->address + last->memory_size;
    *(uint32_t *)(pe + PE_CHECKSUM) = 0; /* none: firmware ignores it, and signing sets it */
    *(uint16_t *)(pe + PE_DLL_CHARACTERISTICS) |= PE_NX_COMPAT;
    struct bytes efi = blank_fill(&loader, last->file_offset, &elf);
    free(elf.data);
    return efi;
}
