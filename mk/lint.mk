# A file is linted with the host's flags, unless a part sets TIDY_FLAGS for its stamps.
C_FILES := $(sort $(shell find abi arch bench boot core host kernel tests workloads \
	-name '*.[ch]' 2>/dev/null))
SHELL_FILES := .ci/run $(wildcard tests/*/*.bats tests/*/*.bash tests/*.bash packaging/*.bash) \
	$(shell find bench boot mk packaging tests -type f -perm -u+x 2>/dev/null)
TIDY_FLAGS = $(HOST_FLAGS)

$(B)/lint/%.tidy: %.c .clang-tidy $(filter %.h,$(C_FILES))
	$(call step,TIDY)
	$(Q)clang-tidy --quiet $< -- $(TIDY_FLAGS) -Wno-unknown-warning-option >$@ 2>&1 || \
		{ cat $@; exit 1; }

.PHONY: lint format
lint: $(patsubst %.c,$(B)/lint/%.tidy,$(filter %.c,$(C_FILES))) ## run the three linters
	$(Q)$(CLANG_FORMAT) --dry-run --Werror $(C_FILES)
	$(Q)shellcheck -x $(sort $(SHELL_FILES))

format: ## lay out the C files as the linter wants them
	$(Q)$(CLANG_FORMAT) -i $(C_FILES)
