# What bundles are linked from, in build/lib, and the ready-made bundle of built-in workloads.
BUILD_PACKAGES += musl-dev
TEST_PACKAGES += clang jq zlib1g-dev liblz4-dev

MUSL_INCLUDE ?= /usr/include/x86_64-linux-musl
MUSL_LIBC ?= /usr/lib/x86_64-linux-musl/libc.a

WORKLOAD_FLAGS = $(COMMON_FLAGS) -Iworkloads -Iabi -D_GNU_SOURCE -fPIE -fno-stack-protector \
	-fcf-protection=none -U_FORTIFY_SOURCE -nostdinc -isystem $(MUSL_INCLUDE)
BUILT_IN_SOURCES := $(sort $(wildcard workloads/*.c))
BUILT_IN_OBJECTS := $(patsubst workloads/%.c,$(B)/lib/workloads/%.o,$(BUILT_IN_SOURCES))
BUNDLE_COPIES := $(addprefix $(B)/lib/,include/noisefloor.h include/noisefloor_abi.h bundle.ld \
	link-flags snippet.c snippet-frame.S)
BUNDLE_FILES := $(BUILT_IN_OBJECTS) $(BUNDLE_COPIES) \
	$(addprefix $(B)/lib/,runtime.a libc.a built-in.bundle built-in.compiler)
PRODUCTS += $(BUNDLE_FILES)

$(B)/bundle/%.o: %.c
	$(call step,CC)
	$(Q)$(CC) $(WORKLOAD_FLAGS) -MMD -MP -c $< -o $@

# The runtime defines library functions, which the compiler must not turn into calls of themselves.
$(B)/bundle/workloads/runtime/%.o: WORKLOAD_FLAGS += -fno-builtin
$(B)/lint/workloads/%.tidy: TIDY_FLAGS = $(WORKLOAD_FLAGS) -fno-builtin -DUNROLL=1

$(B)/lib/workloads/%.o: $(B)/bundle/workloads/%.o
	$(call step,STRIP)
	$(Q)objcopy --strip-debug $< $@

$(B)/lib/runtime.a: $(call objects,bundle,$(call sources,workloads/runtime workloads/parts))
	$(call step,AR)
	$(Q)rm -f $@ && $(AR) qcsD $@ $^ && objcopy -D --strip-debug $@

# The list is given twice, because musl has pairs of members with one name.
$(B)/lib/libc.a: workloads/runtime/select-libc $(B)/lib/runtime.a
	$(call step,SELECT)
	$(Q)$< $(MUSL_LIBC) $(B)/lib/runtime.a "$$($(CC) -print-libgcc-file-name)" >$(B)/bundle/unfit
	$(Q)objcopy -D --strip-debug $(MUSL_LIBC) $@
	$(Q)$(AR) dsD $@ @$(B)/bundle/unfit @$(B)/bundle/unfit

$(BUNDLE_COPIES): $$(wildcard $$(addsuffix /$$(@F),abi workloads workloads/*))
	$(call step,COPY)
	$(Q)cp $< $@

$(B)/lib/built-in.bundle: $(BUILT_IN_OBJECTS) $(addprefix $(B)/lib/,runtime.a libc.a bundle.ld link-flags)
	$(call step,LINK)
	$(Q)$(CC) @$(B)/lib/link-flags -T $(B)/lib/bundle.ld $(BUILT_IN_OBJECTS) \
		-Wl,--start-group $(filter %.a,$^) -lgcc -Wl,--end-group -o $@

$(B)/lib/built-in.compiler: $(BUILT_IN_OBJECTS)
	$(call step,GEN)
	$(Q)$(CC) --version | sed 1q >$@

$(B)/lint/tests/bundle/sources/%.tidy: TIDY_FLAGS = $(HOST_FLAGS) -Iworkloads -Iabi
workloads_test_SOURCES := tests/bundle/hosted.c
