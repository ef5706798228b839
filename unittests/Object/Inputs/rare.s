# Valid encodings that today's compilers do not choose. Assembled with -gdwarf-3,
# which makes the line table older than its unit.

        .file 1 "queries/q1.sql"
        .irp name, long_entries, letters, short_pointers, absolute
        .type \name, @function
\name:
        .loc 1 10
        push %rbp
        .loc 1 7
        pop %rbp
        ret
        .size \name, 3
        .endr

        .macro factors
        .uleb128 1
        .sleb128 -8
        .byte 16
        .endm
        .macro at_entry
        .byte 0x0c, 7, 8, 0x90, 1
        .endm
        .macro after_push
        .byte 0x41, 0x0e, 16, 0x41, 0x0e, 8
        .endm

        .section .eh_frame, "a", @unwind
# Lengths of 64 bits.
1:      .long -1
        .quad 3f - 2f
2:      .long 0
        .byte 1
        .asciz "zR"
        factors
        .byte 1, 0x1b
        at_entry
3:      .long -1
        .quad 5f - 4f
4:      .long 4b - 1b, long_entries - ., 3
        .byte 0
        after_push
5:
# Version 3, a flag before the letters that have data, and a personality routine
# whose address has no fixed size.
1:      .long 3f - 2f
2:      .long 0
        .byte 3
        .asciz "zSPR"
        factors
        .byte 4, 0x01, 0x80, 0x01, 0x1b
        at_entry
3:      .long 5f - 4f
4:      .long 4b - 1b, letters - ., 3
        .byte 0
        after_push
5:
# Addresses of 16 bits.
1:      .long 3f - 2f
2:      .long 0
        .byte 1
        .asciz "zR"
        factors
        .byte 1, 0x1a
        at_entry
3:      .long 5f - 4f
4:      .long 4b - 1b
        .short short_pointers - ., 3
        .byte 0
        after_push
5:
# No augmentation.
1:      .long 3f - 2f
2:      .long 0
        .byte 1, 0
        factors
        at_entry
3:      .long 5f - 4f
4:      .long 4b - 1b
        .quad absolute, 3
        after_push
5:

        .section .debug_abbrev, "", @progbits
        .byte 7, 0x24, 0        # Another one comes first.
        .byte 0x0b, 0x21, 0     # byte_size, implicit_const 0
        .byte 0x3e, 0x0b, 0, 0
        .byte 1, 0x11, 0        # compile_unit
        .byte 0x13, 0x21, 0x0c  # language, implicit_const
        .byte 0x5a, 0x0a        # description, block1
        .byte 0x03, 0x16        # name, indirect
        .byte 0x1b, 0x27        # comp_dir, strx3
        .byte 0x72, 0x17        # str_offsets_base
        .byte 0x10, 0x17        # stmt_list
        .byte 0, 0, 0

        .section .debug_info, "", @progbits
        .long 2f - 1f
1:      .short 5
        .byte 1, 8
        .long .debug_abbrev
        .byte 1
        .byte 2, 0xff, 0xff
        .byte 0x08
        .asciz "q1"
        .byte 1, 0, 0
        .long .Loffsets, .debug_line
2:

        .section .debug_str_offsets, "", @progbits
        .long 12
        .short 5, 0
.Loffsets:
        .long .Lother, .Lfolder

        .section .debug_str, "MS", @progbits, 1
.Lother:
        .asciz "/not/this"
.Lfolder:
        .asciz "/srv/db"

        .section .debug_line, "", @progbits
