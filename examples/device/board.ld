/* The loader, LZ4 and all library code lie together, so that the program can tell their size. */
MEMORY {
  FLASH (rx) : ORIGIN = 0x00000000, LENGTH = 4M
  RAM (rw) : ORIGIN = 0x20000000, LENGTH = 4M
}
ENTRY(Reset)

SECTIONS {
  .text : {
    KEEP(*(.vectors))
    loader_flash_start = .;
    *.a:*(.text* .rodata*)
    loader_flash_end = .;
    *(.text* .rodata*)
  } > FLASH
  .data : { *(.data* .init_array*) } > RAM
  .bss (NOLOAD) : ALIGN(4) {
    bss_start = .;
    *.a:*(.bss* COMMON)
    loader_bss_end = .;
    *(.bss* COMMON)
    . = ALIGN(4);
    bss_end = .;
  } > RAM
  /DISCARD/ : { *(.ARM.exidx*) }
  stack_top = ORIGIN(RAM) + LENGTH(RAM);
}
ASSERT(SIZEOF(.data) == 0, "Reset sets up no initialized data")
ASSERT(loader_bss_end == bss_start, "the loader should have no static RAM")
