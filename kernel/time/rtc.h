/* The battery-backed clock, an MC146818. It has no time zone; Windows keeps local time in it. */
#ifndef NF_KERNEL_TIME_RTC_H
#define NF_KERNEL_TIME_RTC_H
#include "core/base.h"

#define RTC_REGISTER_COUNT 12
#define RTC_DATE_SIZE      24

/* As 2027-01-02T13:00:00Z. False if the registers hold no date. Touches no hardware. */
bool rtc_format(const uint8_t registers[RTC_REGISTER_COUNT], char date[RTC_DATE_SIZE]);

/* False if there is no clock, or it never holds still. */
bool rtc_read(uint8_t registers[RTC_REGISTER_COUNT]);
#endif
