linux_platform_test_SOURCES := tests/linux/fake_root.c
linux_counters_test_SOURCES := tests/linux/fake_root.c tests/linux/fake_perf.c
