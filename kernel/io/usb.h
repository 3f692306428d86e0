/* Takes the USB controllers from the firmware, whose keyboard and disk emulation runs in SMIs. */
#ifndef NF_KERNEL_IO_USB_H
#define NF_KERNEL_IO_USB_H
#include "core/base.h"

struct usb_takeover {
    unsigned controllers;
    unsigned forced; /* the firmware did not let go in time */
};

/* Afterwards the controllers are stopped, and the firmware cannot reach the stick. */
struct usb_takeover usb_take_over(void);
#endif
