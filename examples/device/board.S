/* Start-up, the call to the debugger, the stack gauge, and the build in flash. */
  .syntax unified

  .section .vectors, "a"
  .word stack_top, Reset
  .rept 5
  .word Fault
  .endr

  .macro function name
  .global \name
  .thumb_func
\name:
  .endm

  .text
function Reset
  /* An unaligned access is to fault, as it would on a Cortex-M0. */
  ldr r0, =0xe000ed14
  ldr r1, [r0]
  orr r1, r1, #8
  str r1, [r0]
  ldr r0, =bss_start
  ldr r1, =bss_end
  movs r2, #0
1:
  str r2, [r0], #4
  cmp r0, r1
  blo 1b
  bl Main

/* int Semihost(int operation, const void* argument) */
function Semihost
  bkpt 0xab
  bx lr

/* size_t StackUsedBy(void (*call)(void*), void* context): paints the free stack, and sees how much was worn. */
  .set kPainted, 4096
  .set kPaint, 0xa5a5a5a5
function StackUsedBy
  push {r4, lr}
  sub r4, sp, #kPainted
  mov r2, sp
  mov r3, #kPaint
1:
  str r3, [r2, #-4]!
  cmp r2, r4
  bhi 1b
  mov r2, r0
  mov r0, r1
  blx r2
2:
  ldr r3, [r4], #4
  cmp r3, #kPaint
  beq 2b
  add r0, sp, #4
  subs r0, r0, r4
  pop {r4, pc}

/* The bytes start at an odd address, to show that the loader needs no alignment. */
  .macro flash_file folder, name
  .word 1f, 2f, 3f - 2f
  .pushsection .rodata.build, "a"
1:
  .asciz "\name"
  .balign 4
  .byte 0
2:
  .incbin "\folder/\name"
3:
  .popsection
  .endm

  .section .rodata.files, "a"
  .balign 4
  .global kFlashFiles, kFlashFileCount
kFlashFiles:
#include "flash_files.inc"
kFlashFileCount:
  .word (kFlashFileCount - kFlashFiles) / 12
