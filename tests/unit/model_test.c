/* The model itself: it must catch the mistakes that it is there to catch. */
#include "tests/model/model.h"
#include "tests/unit/unit.h"
#include <stdio.h>
#include <string.h>

static struct machine machine;
static struct model model;
static struct model_cpu *const cpu = model.cpus;

static void boot(const char *name, enum model_boot state)
{
    char path[128];
    snprintf(path, sizeof path, "tests/model/profiles/%s.txt", name);
    assert_true(machine_load(&machine, path));
    model_boot(&model, &machine, state, (struct model_faults){0});
}

TEST(wrong_writes_fault_or_are_flagged)
{
    static const struct {
        const char *profile;
        enum model_boot state;
        uint32_t msr;
        uint64_t value;
        const char *violation;
    } cases[] = {
        {"haswell", BOOT_FRESH, 0x38f, 0xf000000ff, "#GP: MSR 38f"},
        {"haswell", BOOT_FRESH, 0x38e, 0, "#GP: write to read-only"},
        {"haswell", BOOT_FRESH, 0x391, 0, "#GP: write to absent"},
        {"haswell", BOOT_FRESH, 0x309, BIT64(48), "#GP: bad value"},
        {"haswell", BOOT_FRESH, 0xc1, BIT64(31), "sign-extended"},
        {"haswell", BOOT_FRESH, 0x186, 0x4101b1, "does not count ring 0"},
        {"haswell", BOOT_FRESH, 0x18a, 0x44304a3, "cannot be counted there"},
        {"haswell", BOOT_FRESH, 0x186, 0x4301ae, "no event of this core"},
        {"haswell", BOOT_FRESH, 0x199, 20, "wrong place"},
        {"haswell", BOOT_FRESH, 0x48, 4, "#GP: write to absent"},
        {"nehalem", BOOT_FRESH, 0x199, 15 << 8, "wrong place"},
        {"silvermont", BOOT_FRESH, 0x199, 0x0840, "voltage"},
        {"skylake-hwp", BOOT_FRESH, 0x774, 0x141414, "#GP: write to absent"},
        {"skylake-hwp", BOOT_MANAGED, 0x199, 20 << 8, "while HWP is on"},
        {"skylake-hwp", BOOT_MANAGED, 0x770, 0, "switched off"},
        {"alder-lake", BOOT_MANAGED, 0x774, BIT64(42) | 0x141414, "package"},
        {"piledriver", BOOT_FRESH, 0xc0010206, 0x430076, "cannot be counted there"},
        {"zen2", BOOT_FRESH, 0x186, 0, "#GP: write to absent"},
        {"zen2", BOOT_FRESH, 0xc0010064, 0, "read-only"},
        {"zen2", BOOT_FRESH, 0xc0010062, 5, "not valid"},
        {"zen2", BOOT_FRESH, 0xc0010015, BIT64(25), "#GP: MSR c0010015"},
        {"zen5", BOOT_FRESH, 0xc0010200, 0x430120, "no event of this core"},
        {"zen5", BOOT_FRESH, 0xc0000108, 0x2f, "unrelated bits 3c0"},
        {"zen5", BOOT_MANAGED, 0xc0010062, 1, "while CPPC is on"},
        {"zen5", BOOT_MANAGED, 0xc00102b3, 0x5020, "minimum above"},
    };
    for (size_t i = 0; i < ARRAY_LEN(cases); i++) {
        boot(cases[i].profile, cases[i].state);
        bool taken = model_wrmsr(cpu, cases[i].msr, cases[i].value);
        if (!strstr(model.violations, cases[i].violation) ||
            taken == !!strstr(model.violations, "#GP"))
            fail_msg("%s, MSR %x: \"%s\"", cases[i].profile, cases[i].msr, model.violations);
    }
}

TEST(a_counter_needs_both_its_enables_and_wraps_at_its_width)
{
    uint64_t value;
    boot("silvermont", BOOT_FRESH);
    assert_true(model_wrmsr(cpu, 0x309, BIT64(40) - 10) && model_wrmsr(cpu, 0x38d, 0x333));
    model_run(cpu, 1000, 1000);
    assert_true(model_wrmsr(cpu, 0x38f, BIT64(32)));
    model_run(cpu, 25, 1000);
    assert_true(model_rdpmc(cpu, 0x40000000, &value));
    assert_int_equal(value, 15);
    assert_int_equal(model.violation_count, 0);
    assert_false(model_rdpmc(cpu, 2, &value));
}

TEST(the_faster_sibling_wins_and_a_change_takes_time)
{
    boot("zen5", BOOT_FRESH);
    assert_true(model_wrmsr(cpu, 0xc0010062, 2));
    model_run(cpu, 0, 30000000);
    assert_int_equal(model_khz(cpu), 3000000);
    assert_true(model_wrmsr(cpu + 1, 0xc0010062, 1));
    model_run(cpu, 0, 3000000);
    assert_int_equal(model_khz(cpu), 3000000);
    model_run(cpu, 0, 3000000);
    assert_int_equal(model_khz(cpu), 2000000);
    model_check_restored(&model, true);
    assert_int_equal(model.violation_count, 2);
}

TEST(an_hwp_level_is_not_a_ratio_on_a_hybrid)
{
    boot("alder-lake", BOOT_MANAGED);
    for (unsigned i = 0; i < model.cpu_count; i++)
        assert_true(model_wrmsr(cpu + i, 0x774, 0x141414));
    model_run(cpu, 0, 30000000);
    model_run(cpu + 4, 0, 1);
    assert_int_equal(cpu->clock.khz, 1500000);
    assert_int_equal(cpu[4].clock.khz, 2000000);
}

TEST(a_damaged_machine_file_is_refused)
{
    static const char *const texts[] = {"", "cpuid 0 0 1 2 3 4\n", "cpu 0\ncpuid 0 0 1 2 3\n",
                                        "cpu 0\ncpuid 0 0 1 2 3 4\nmsr ce twelve\n"};
    for (size_t i = 0; i < ARRAY_LEN(texts); i++)
        assert_false(machine_parse(&machine, "damaged", texts[i]));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(wrong_writes_fault_or_are_flagged),
        cmocka_unit_test(a_counter_needs_both_its_enables_and_wraps_at_its_width),
        cmocka_unit_test(the_faster_sibling_wins_and_a_change_takes_time),
        cmocka_unit_test(an_hwp_level_is_not_a_ratio_on_a_hybrid),
        cmocka_unit_test(a_damaged_machine_file_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
