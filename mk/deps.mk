# `make deps` installs what the other goals on its command line need; alone, what the tests and linters need.
BUILD_PACKAGES += gcc libc6-dev binutils libcsv-dev libjson-c-dev libpfm4-dev libstb-dev libxxhash-dev
BUILD_PACKAGES += $(filter clang clang-%,$(CC))
TEST_PACKAGES += bats libcmocka-dev jq procps

# Versions lay out the same code differently, whatever the options. Debian 12 and 13 both have this.
CLANG_FORMAT := clang-format-19
LINT_PACKAGES += $(CLANG_FORMAT) clang-tidy shellcheck

DEPS_FOR := test lint
WANTED_PACKAGES = $(BUILD_PACKAGES) $(if $(filter test fuzz,$(DEPS_FOR)),$(TEST_PACKAGES)) \
	$(if $(filter lint format,$(DEPS_FOR)),$(LINT_PACKAGES) $(TEST_PACKAGES) $(BENCH_PACKAGES)) \
	$(if $(filter bench,$(DEPS_FOR)),$(BENCH_PACKAGES))

.PHONY: deps
deps: ## install the missing packages (Debian, Ubuntu); elsewhere, list them
	$(Q)mk/install-packages $(sort $(WANTED_PACKAGES))
