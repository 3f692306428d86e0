/* A UEFI application that makes OVMF behave like awkward firmware, and then starts \noisefloor.efi
 * as a shell would. It arms the watchdog, turns 5-level paging on, hides the ACPI timer, lists a
 * CPU that is not there, and keeps a timer running that writes a T to the debug port whenever it
 * fires inside a call from the kernel. */
#include "kernel/firmware/acpi_decode.h"
#include "kernel/services.h"
#include "tests/boot/fixture.h"
#include <efi.h>

#define DEBUG_PORT 0xe9
#define WATCHDOG_S 1
#define TICK_100NS 10000
#define PRESENT_RW 3
#define MAX_IMAGE  (4 << 20)

EFI_STATUS efi_main(EFI_HANDLE image, EFI_SYSTEM_TABLE *table);
void enable_five_levels(const uint64_t *root);

static EFIAPI void tick(EFI_EVENT event, void *context)
{
    (void)event, (void)context;
    uint16_t task; /* OVMF has no task register of its own */
    __asm__ volatile("str %0" : "=r"(task));
    if (task)
        port_write8(DEBUG_PORT, 'T');
}

static const void *identity(uint64_t physical, size_t size)
{
    (void)size;
    return (const void *)physical;
}

static void spoil_tables(const unsigned char *rsdp)
{
    static struct acpi_index index;
    acpi_index_read(&index, rsdp, identity);
    struct table fadt = acpi_find(&index, "FACP"), madt = acpi_find(&index, "APIC");
    unsigned char *bytes = (unsigned char *)fadt.bytes;
    put(bytes + 76, 4, 0);  /* PM_TMR_BLK */
    put(bytes + 212, 8, 0); /* X_PM_TMR_BLK */
    put_checksum(bytes, fadt.size, 9);
    bytes = (unsigned char *)madt.bytes;
    put(bytes + 44 + 2 * 8 + 4, 4, 1); /* enables the third processor */
    put_checksum(bytes, madt.size, 9);
}

static void use_five_levels(EFI_BOOT_SERVICES *services)
{
    static _Alignas(4096) uint64_t root[512];
    __asm__ volatile("mov %%cr3, %0" : "=r"(root[0]));
    root[0] |= PRESENT_RW;
    EFI_TPL before = services->RaiseTPL(TPL_HIGH_LEVEL);
    enable_five_levels(root);
    services->RestoreTPL(before);
}

EFI_STATUS efi_main(EFI_HANDLE image, EFI_SYSTEM_TABLE *table)
{
    static CHAR16 options[] = u"fs0:\\noisefloor.efi label=from-options initrd=\\none";
    EFI_GUID loaded_image = EFI_LOADED_IMAGE_PROTOCOL_GUID;
    EFI_GUID file_system = EFI_SIMPLE_FILE_SYSTEM_PROTOCOL_GUID;
    EFI_BOOT_SERVICES *services = table->BootServices;
    EFI_LOADED_IMAGE *self, *loader;
    EFI_SIMPLE_FILE_SYSTEM_PROTOCOL *volume;
    EFI_FILE_HANDLE folder, file;
    EFI_HANDLE child;
    EFI_EVENT timer;
    UINTN size = MAX_IMAGE;
    void *bytes;
    if (services->HandleProtocol(image, &loaded_image, (void **)&self) ||
        services->HandleProtocol(self->DeviceHandle, &file_system, (void **)&volume) ||
        volume->OpenVolume(volume, &folder) ||
        folder->Open(folder, &file, u"noisefloor.efi", EFI_FILE_MODE_READ, 0) ||
        services->AllocatePool(EfiLoaderData, size, &bytes) || file->Read(file, &size, bytes) ||
        services->LoadImage(FALSE, image, NULL, bytes, size, &child) ||
        services->HandleProtocol(child, &loaded_image, (void **)&loader) ||
        services->CreateEvent(EVT_TIMER | EVT_NOTIFY_SIGNAL, TPL_NOTIFY, tick, NULL, &timer) ||
        services->SetTimer(timer, TimerPeriodic, TICK_100NS))
        return EFI_LOAD_ERROR;

    loader->DeviceHandle = self->DeviceHandle;
    loader->LoadOptions = options;
    loader->LoadOptionsSize = sizeof options;
    port_write8(DEBUG_PORT, (uint64_t)loader->ImageBase >> 32 ? 'H' : 'L');
    EFI_GUID acpi = ACPI_20_TABLE_GUID;
    for (size_t i = 0; i < table->NumberOfTableEntries; i++)
        if (memcmp(&table->ConfigurationTable[i].VendorGuid, &acpi, sizeof acpi) == 0)
            spoil_tables(table->ConfigurationTable[i].VendorTable);
    use_five_levels(services);
    services->SetWatchdogTimer(WATCHDOG_S, 0, 0, NULL);
    return services->StartImage(child, NULL, NULL);
}
