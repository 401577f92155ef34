/*
 * dlsym must be assembly. glibc takes the meaning of RTLD_NEXT and RTLD_DEFAULT from its return address, so
 * whatever we do not answer has to reach it by a jump, which C cannot promise.
 *
 * Trampoline N stores the address of trampoline_routes[N] in route_taken and jumps to that route's hook,
 * leaving every argument where it was.
 */
#include "hooks/stubs.h"

    .text
    .globl dlsym
    .type dlsym, %function
    .globl trampolines
    .hidden trampolines
    .type trampolines, %function

#if defined(__x86_64__)

    .balign 16
dlsym:
    .cfi_startproc
    endbr64
    push %rdi
    .cfi_adjust_cfa_offset 8
    push %rsi
    .cfi_adjust_cfa_offset 8
    push %rax // Aligns the stack.
    .cfi_adjust_cfa_offset 8
    mov 24(%rsp), %rdx
    call lookup_answer
    pop %rsi
    .cfi_adjust_cfa_offset -8
    pop %rsi
    .cfi_adjust_cfa_offset -8
    pop %rdi
    .cfi_adjust_cfa_offset -8
    test %rdx, %rdx
    jz 1f
    jmp *%rdx
1:  ret
    .cfi_endproc
    .size dlsym, . - dlsym

    .balign TRAMPOLINE_SIZE
trampolines:
    .cfi_startproc
    .set index, 0
    .rept TRAMPOLINE_COUNT
    endbr64
    lea trampoline_routes + index * ROUTE_SIZE(%rip), %r11
    jmp 2f
    .balign TRAMPOLINE_SIZE
    .set index, index + 1
    .endr
2:  mov route_taken@gottpoff(%rip), %r10
    mov %r11, %fs:(%r10)
    mov ROUTE_HOOK_OFFSET(%r11), %r11
    jmp *HOOK_EXPORT_OFFSET(%r11)
    .cfi_endproc

#elif defined(__aarch64__)

    .balign 16
dlsym:
    .cfi_startproc
    hint #34 // bti c
    stp x29, x30, [sp, #-32]!
    .cfi_def_cfa_offset 32
    .cfi_offset x29, -32
    .cfi_offset x30, -24
    mov x29, sp
    stp x0, x1, [sp, #16]
    mov x2, x30
    bl lookup_answer
    mov x16, x1
    cbz x16, 1f
    ldp x0, x1, [sp, #16]
1:  ldp x29, x30, [sp], #32
    .cfi_def_cfa_offset 0
    .cfi_restore x29
    .cfi_restore x30
    cbz x16, 3f
    br x16
3:  ret
    .cfi_endproc
    .size dlsym, . - dlsym

    .balign TRAMPOLINE_SIZE
trampolines:
    .cfi_startproc
    .set index, 0
    .rept TRAMPOLINE_COUNT
    hint #34
    adrp x17, trampoline_routes + index * ROUTE_SIZE
    add x17, x17, :lo12:trampoline_routes + index * ROUTE_SIZE
    b 2f
    .set index, index + 1
    .endr
2:  mrs x9, tpidr_el0
    adrp x16, :gottprel:route_taken
    ldr x16, [x16, :gottprel_lo12:route_taken]
    str x17, [x9, x16]
    ldr x17, [x17, #ROUTE_HOOK_OFFSET]
    ldr x16, [x17, #HOOK_EXPORT_OFFSET]
    br x16
    .cfi_endproc

#else
#error "gpumemtrace supports x86-64 and aarch64"
#endif

    .size trampolines, . - trampolines
    .section .note.GNU-stack, "", %progbits
