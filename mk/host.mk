# The command. Everything but the subcommands goes through one archive, so that a program links
# only what it uses, and a test's own definitions come first.
HOST_FLAGS := $(COMMON_FLAGS) -D_GNU_SOURCE
HOST_LINK := -Wl,--gc-sections,--as-needed,-z,now
HOST_LIBS := -lcsv -ljson-c -lpfm -lm

HOST_SOURCES := $(call sources,core host) $(wildcard arch/*.[cS])
COMMAND_SOURCES := $(filter %/command.c %_command.c,$(HOST_SOURCES))
LIBRARY_SOURCES := $(filter-out $(COMMAND_SOURCES) %main.c,$(HOST_SOURCES))
HOST_LIBRARY := $(B)/host/libnoisefloor.a
PRODUCTS += $(B)/noisefloor

$(B)/host/%.o: %.c
	$(call step,CC)
	$(Q)$(CC) $(HOST_FLAGS) -MMD -MP -c $< -o $@

$(B)/host/%.o: %.S
	$(call step,AS)
	$(Q)$(CC) $(HOST_FLAGS) -MMD -MP -c $< -o $@

$(HOST_LIBRARY): $(call objects,host,$(LIBRARY_SOURCES))
	$(call step,AR)
	$(Q)rm -f $@ && $(AR) qcsD $@ $^

$(B)/noisefloor: $(call objects,host,host/cli/main.c $(COMMAND_SOURCES)) $(HOST_LIBRARY)
	$(call step,LINK)
	$(Q)$(CC) $(HOST_LINK) $(LDFLAGS) $^ $(HOST_LIBS) -o $@
