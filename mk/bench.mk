# `make bench` runs us beside Google Benchmark and a plain loop. PARTS='runner chains' picks parts.
BENCH_PACKAGES += g++ jq libbenchmark-dev time
# The one C++ file is linted too.
TEST_PACKAGES += g++ libbenchmark-dev

GOOGLE_FLAGS := -std=c++14 -O2 $(WARNINGS)

$(B)/bench/%: $(B)/host/bench/%.o $(HOST_LIBRARY)
	$(call step,LINK)
	$(Q)$(CC) $(HOST_LINK) $^ $(HOST_LIBS) -o $@

$(B)/bench/google: bench/google.cc
	$(call step,CXX)
	$(Q)$(CXX) $(GOOGLE_FLAGS) $< -lbenchmark -o $@

.PHONY: bench
bench: all $(addprefix $(B)/bench/,google plain_loop serial_bytes) ## measure our own speed and accuracy
	$(Q)bench/run $(PARTS)

lint: $(B)/lint/bench/google.cc.tidy

$(B)/lint/bench/google.cc.tidy: bench/google.cc .clang-format .clang-tidy
	$(call step,TIDY)
	$(Q)$(CLANG_FORMAT) --dry-run --Werror $<
	$(Q)clang-tidy --quiet $< -- $(GOOGLE_FLAGS) >$@ 2>&1 || { cat $@; exit 1; }
