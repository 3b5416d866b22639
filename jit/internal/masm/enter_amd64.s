#include "textflag.h"

// The frame is there so that the assembler saves and restores BP.
TEXT ·Enter(SB), NOSPLIT, $8-41
	MOVQ door+0(FP), BX
	MOVQ code+8(FP), CX
	MOVQ base+16(FP), R15
	MOVQ frame+24(FP), DX
	MOVQ result+32(FP), AX
	CALL BX
	MOVB CX, ret+40(FP)
	RET
