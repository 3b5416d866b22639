#include "funcdata.h"
#include "textflag.h"

// ENTER jumps to the door in BX, and comes back with the exit in CX. The bytes are LEAQ 2(IP), SI,
// which the assembler cannot spell: the address after the jump.
#define ENTER \
	BYTE $0x48; BYTE $0x8d; BYTE $0x35; LONG $2; \
	JMP  BX

// The frame is there so that the assembler saves and restores BP.
TEXT ·Enter(SB), NOSPLIT, $8-25
	MOVQ door+0(FP), BX
	MOVQ base+8(FP), R15
	MOVQ code+16(FP), CX
	ENTER
	MOVB CX, ret+24(FP)
	RET

// The frame holds the arguments of handle, and from 24(SP) its result.
TEXT ·Run(SB), NOSPLIT, $48-56
	NO_LOCAL_POINTERS
	MOVQ first_Code+16(FP), CX
	MOVQ first_Frame+24(FP), DX
	MOVQ first_Result+32(FP), AX

again:
	MOVQ  door+0(FP), BX
	MOVQ  base+8(FP), R15
	ENTER
	LEAQ  48(SP), BP
	MOVQ  handler_itable+40(FP), AX
	MOVQ  handler_data+48(FP), BX
	MOVQ  AX, 0(SP)
	MOVQ  BX, 8(SP)
	MOVB  CX, 16(SP)
	CALL  ·handle(SB)
	MOVQ  24(SP), CX
	MOVQ  32(SP), DX
	MOVQ  40(SP), AX
	TESTQ DX, DX
	JNE   again
	RET
