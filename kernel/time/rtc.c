#include "kernel/time/rtc.h"
#include "core/text.h"
#include "kernel/time/clock.h"

#define PORT_INDEX 0x70
#define PORT_DATA  0x71

enum { SECOND = 0, MINUTE = 2, HOUR = 4, DAY = 7, MONTH = 8, YEAR = 9, STATUS_A, STATUS_B };
#define HOUR_PM           0x80
#define STATUS_A_UPDATING 0x80
#define STATUS_B_24_HOURS 0x02
#define STATUS_B_BINARY   0x04

#define UPDATE_WAIT_US 5000 /* an update takes at most 2.3 ms */
#define ATTEMPTS       3

static unsigned decode(uint8_t value, bool binary)
{
    return binary ? value : value / 16 * 10 + value % 16;
}

bool rtc_format(const uint8_t registers[RTC_REGISTER_COUNT], char date[RTC_DATE_SIZE])
{
    bool binary = registers[STATUS_B] & STATUS_B_BINARY;
    unsigned year = decode(registers[YEAR], binary), month = decode(registers[MONTH], binary);
    unsigned day = decode(registers[DAY], binary), minute = decode(registers[MINUTE], binary);
    unsigned second = decode(registers[SECOND], binary);
    unsigned hour = decode(registers[HOUR] & ~HOUR_PM, binary);
    if (!(registers[STATUS_B] & STATUS_B_24_HOURS))
        hour = hour % 12 + (registers[HOUR] & HOUR_PM ? 12 : 0);
    nf_format(date, RTC_DATE_SIZE, "20%02u-%02u-%02uT%02u:%02u:%02uZ", year, month, day, hour,
              minute, second);
    return year < 100 && month >= 1 && month <= 12 && day >= 1 && day <= 31 && hour < 24 &&
           minute < 60 && second < 60;
}

static uint8_t read_register(uint8_t index)
{
    port_write8(PORT_INDEX, index);
    return port_read8(PORT_DATA);
}

bool rtc_read(uint8_t registers[RTC_REGISTER_COUNT])
{
    for (unsigned attempt = 0; attempt < ATTEMPTS; attempt++) {
        WAIT_UNTIL(!(read_register(STATUS_A) & STATUS_A_UPDATING), UPDATE_WAIT_US);
        for (unsigned i = 0; i < RTC_REGISTER_COUNT; i++)
            registers[i] = read_register(i);
        if (!(registers[STATUS_A] & STATUS_A_UPDATING) &&
            registers[SECOND] == read_register(SECOND))
            return true;
    }
    return false;
}
