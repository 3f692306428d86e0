# The images, and what the command needs to make them without GRUB's tools.
BUILD_PACKAGES += grub-common grub-pc-bin mtools fdisk fonts-spleen qemu-system-x86 seabios
TEST_PACKAGES += ovmf dosfstools sbsigntool openssl ipxe ipxe-qemu socat grub-efi-amd64-bin

FONT := /usr/share/consolefonts/spleen-8x16.psfu.gz
GRUB_PC := /usr/lib/grub/i386-pc

$(B)/kernel/font.psf:
	$(call step,FONT)
	$(Q)gzip -dc $(FONT) >$@

$(B)/kernel/kernel/io/font.o: $(B)/kernel/font.psf
$(B)/kernel/kernel/io/font.o: KERNEL_FLAGS += -DFONT_FILE='"$(B)/kernel/font.psf"'

$(B)/lib/grub-boot.img:
	$(call step,COPY)
	$(Q)cp $(GRUB_PC)/boot.img $@

# The script is built in, and there is no menu. Partition 1 is the FAT volume on MBR and GPT alike.
$(B)/lib/grub-core.img: host/image/grub.cfg
	$(call step,GRUB)
	$(Q)grub-mkimage -O i386-pc -d $(GRUB_PC) -p '(,1)/' -c $< -o $@ \
		biosdisk part_msdos part_gpt fat multiboot2

IMAGE_PARTS = $(B)/noisefloor $(BUNDLE_FILES) \
	$(addprefix $(B)/lib/,grub-boot.img grub-core.img kernel.elf loader.efi noisefloor-linux)
PRODUCTS += $(addprefix $(B)/noisefloor.,img elf efi)

SIGNING := $(if $(SIGN_KEY)$(SIGN_CERT),--sign-key '$(SIGN_KEY)' --sign-cert '$(SIGN_CERT)')
$(B)/noisefloor.img: IMAGE_OPTIONS := $(if $(GPT),--gpt) $(SIGNING)
$(B)/noisefloor.efi: IMAGE_OPTIONS := $(SIGNING)

# Changes only when the options do.
$(B)/image-options: FORCE
	@mkdir -p $(@D); echo "$(GPT) $(SIGNING)" | cmp -s - $@ || echo "$(GPT) $(SIGNING)" >$@

# The command refuses to replace an image that holds results, and make must not delete one either.
.PRECIOUS: $(B)/noisefloor.img
$(addprefix $(B)/noisefloor.,img elf efi): $$(IMAGE_PARTS) $(B)/image-options
	$(call step,IMAGE)
	$(Q)$(B)/noisefloor image $(IMAGE_OPTIONS) -o $@

PLAN ?= workloads=add-chain,solver,chase runs=500

.PHONY: FORCE image run
image: $(B)/noisefloor.img ## the stick image; options: GPT=1, SIGN_KEY=FILE SIGN_CERT=FILE

run: $(B)/noisefloor.img ## boot the image in QEMU and show histograms; PLAN='...' sets the plan
	$(Q)$(B)/noisefloor qemu $< $(PLAN)

io_sources = tests/stick/fake_box.c $(patsubst %,kernel/io/%.c,$1)
fat_test_SOURCES := $(call io_sources,)
saving_test_SOURCES := $(call io_sources,medium saving)
devices_test_SOURCES := $(call io_sources,display pci uart uart_access usb)
serial_test_SOURCES := tests/stick/fake_uart.c \
	$(call io_sources,medium output pci plan_file ports saving screen serial uart usb)

TEST_TOOLS += $(B)/tests/read-screen
$(B)/tests/read-screen: $(B)/host/tests/stick/read_screen.o $(HOST_LIBRARY)
	$(call step,LINK)
	$(Q)$(CC) $(HOST_LINK) $^ -o $@
