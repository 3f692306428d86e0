/* Either loader's way in: kernel/handoff.h. */
    .text
    .globl kernel_entry
kernel_entry:
    mov $boot_stack_top, %rsp
    call kernel_main
