# `make deps` installs what the other goals on its command line need; alone, what all of them need.
BUILD_PACKAGES += gcc libc6-dev binutils libjson-c-dev libpfm4-dev libstb-dev libxxhash-dev
TEST_PACKAGES += bats libcmocka-dev jq
LINT_PACKAGES += clang-format clang-tidy shellcheck

OTHER_GOALS := $(or $(filter-out deps,$(MAKECMDGOALS)),test lint)
WANTED_PACKAGES = $(BUILD_PACKAGES) $(if $(filter test fuzz,$(OTHER_GOALS)),$(TEST_PACKAGES)) \
	$(if $(filter lint format,$(OTHER_GOALS)),$(LINT_PACKAGES) $(TEST_PACKAGES) $(BENCH_PACKAGES)) \
	$(if $(filter bench,$(OTHER_GOALS)),$(BENCH_PACKAGES))

.PHONY: deps
deps: ## install the missing packages (Debian, Ubuntu); elsewhere, list them
	$(Q)mk/install-packages $(sort $(WANTED_PACKAGES))
