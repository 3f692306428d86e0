/* TSC calibration against a modelled timer, and the RTC's formats. */
#include "arch/hw.h"
#include "kernel/time/calibrate.h"
#include "kernel/time/rtc.h"
#include "tests/unit/unit.h"

#define TSC_HZ 2900000000.0
#define PIT_HZ 1193182.0

static uint64_t tsc, stall_at, stall_ticks, noise;

static void pass(uint64_t ticks)
{
    tsc += ticks + (tsc < stall_at && tsc + ticks >= stall_at ? stall_ticks : 0);
}

uint64_t hw_rdtsc(void)
{
    pass(30);
    return tsc;
}

void hw_add_chain(uint64_t laps)
{
    pass(laps * HW_ADDS_PER_LAP);
}

static uint32_t read_pit(void)
{
    pass(4000);
    uint32_t count = (uint64_t)((double)tsc / TSC_HZ * PIT_HZ);
    pass(4000);
    return count;
}

/* As a TSC of 20 MHz would see it: it wraps many times in each span. */
static uint32_t read_racing(void)
{
    return (uint64_t)((double)tsc / 20e6 * PIT_HZ);
}

static uint32_t read_absent(void)
{
    return UINT32_MAX;
}

static uint32_t read_noise(void)
{
    return nf_random(&noise);
}

static uint64_t calibrate(uint32_t (*read)(void))
{
    tsc = 0;
    uint64_t hz = calibrate_tsc(&(struct reference_timer){read, UINT16_MAX, PIT_HZ});
    assert_true(tsc < stall_ticks + TSC_HZ / 10);
    return hz;
}

TEST(the_rate_is_right_wherever_an_smi_falls)
{
    /* The longest hides a whole turn of the timer. */
    const double stalls_s[] = {0, 0.0002, 0.003, 0.06};
    for (size_t i = 0; i < ARRAY_LEN(stalls_s); i++)
        for (stall_at = 1; stall_at < BIT64(25); stall_at += stall_at / 3 + 3000) {
            stall_ticks = (uint64_t)(stalls_s[i] * TSC_HZ);
            assert_in_range(calibrate(read_pit), TSC_HZ * 0.9998, TSC_HZ * 1.0002);
        }
}

TEST(a_timer_that_is_absent_or_erratic_gives_no_rate)
{
    stall_ticks = 0;
    assert_int_equal(calibrate(read_absent), 0);
    assert_int_equal(calibrate(read_noise), 0);
    assert_int_equal(calibrate(read_racing), 0);
}

TEST(dates_in_bcd_binary_and_twelve_hours)
{
    static const struct {
        uint8_t registers[RTC_REGISTER_COUNT];
        const char *date;
    } cases[] = {
        {{0x59, 0, 0x30, 0, 0x23, 0, 1, 0x31, 0x12, 0x27, 0x26, 2}, "2027-12-31T23:30:59Z"},
        {{59, 0, 30, 0, 23, 0, 1, 31, 12, 27, 0x26, 6}, "2027-12-31T23:30:59Z"},
        {{0, 0, 0, 0, 0x12, 0, 1, 1, 1, 0x30, 0x26, 0}, "2030-01-01T00:00:00Z"},
        {{0, 0, 0, 0, 0x92, 0, 1, 1, 1, 0x30, 0x26, 0}, "2030-01-01T12:00:00Z"},
    };
    char date[RTC_DATE_SIZE];
    for (size_t i = 0; i < ARRAY_LEN(cases); i++) {
        assert_true(rtc_format(cases[i].registers, date));
        assert_string_equal(date, cases[i].date);
    }
    assert_false(rtc_format((uint8_t[RTC_REGISTER_COUNT]){0}, date));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_rate_is_right_wherever_an_smi_falls),
        cmocka_unit_test(a_timer_that_is_absent_or_erratic_gives_no_rate),
        cmocka_unit_test(dates_in_bcd_binary_and_twelve_hours),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
