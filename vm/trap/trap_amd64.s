// All but locate is called by the kernel or by C, with the System V convention. None of it runs Go.

#include "textflag.h"
#include "go_asm.h"

#define SYS_rt_sigaction 13
#define SYS_rt_sigprocmask 14
#define SYS_sched_yield 24
#define SYS_getpid 39
#define SYS_gettid 186
#define SYS_futex 202
#define SYS_tgkill 234
#define SIG_SETMASK 2
#define SIG_IGN 1
#define SIGTRAP 5
#define SIGSEGV 11

// Go's runtime keeps a goroutine's thread, and a thread's system goroutine, at these offsets.
#define g_m 48
#define m_g0 0

// IS_IN sets the carry flag if the signal in a register belongs to a set.
#define IS_IN(signal, set) \
	MOVQ $set, AX;       \
	LEAQ -1(signal), CX; \
	BTQ  CX, AX

// IS_FORKED sets the flags for JNE in a child that C has forked, where Go's threads are gone.
#define IS_FORKED \
	MOVL $SYS_getpid, AX; \
	SYSCALL;              \
	CMPL AX, shared<>+shared_pid(SB)

// COPY_ACTION copies a struct sigaction from SI to DI.
#define COPY_ACTION \
	MOVL $(libcAction__size/8), CX; \
	REP;                            \
	MOVSQ

// WANTED finds the action that C has asked for.
#define WANTED(signal, to) \
	IMUL3Q $libcAction__size, signal, to;  \
	LEAQ   shared<>+shared_wanted(SB), AX; \
	ADDQ   AX, to

GLOBL shared<>(SB), NOPTR, $shared__size

// func locate(*symbols)
TEXT ·locate(SB), NOSPLIT, $0-8
	MOVQ arg+0(FP), DI
	LEAQ shared<>(SB), AX
	MOVQ AX, symbols_shared(DI)
	LEAQ handler<>(SB), AX
	MOVQ AX, symbols_handler(DI)
	LEAQ sigaction<>(SB), AX
	MOVQ AX, symbols_sigaction(DI)
	LEAQ sigmask<>(SB), AX
	MOVQ AX, symbols_sigmask(DI)
	LEAQ onExit<>(SB), AX
	MOVQ AX, symbols_onExit(DI)
	LEAQ noteCaller<>(SB), AX
	MOVQ AX, symbols_noteCaller(DI)
	LEAQ invoke<>(SB), AX
	MOVQ AX, symbols_invoke(DI)
	LEAQ upcall<>(SB), AX
	MOVQ AX, symbols_upcall(DI)
	LEAQ runtime·text(SB), AX
	MOVQ AX, symbols_goStart(DI)
	LEAQ runtime·etext(SB), AX
	MOVQ AX, symbols_goEnd(DI)
	RET

// handler(signal, info, context) keeps those in R12, R13 and R14, the thread's goroutine in R15, and
// in BX whether the thread was running C. The kernel restores every register afterwards.
TEXT handler<>(SB), NOSPLIT|NOFRAME, $0
	MOVL DI, R12
	MOVQ SI, R13
	MOVQ DX, R14
	MOVQ (TLS), R15
	XORL BX, BX
	MOVQ context_pc(R14), DX
	LEAQ runtime·text(SB), AX
	CMPQ DX, AX
	JCS  outsideGo
	LEAQ runtime·etext(SB), AX
	CMPQ DX, AX
	JCS  classified

outsideGo:
	// The JIT's code runs on an ordinary goroutine, and C on the system goroutine or on none.
	TESTQ R15, R15
	JEQ   inC
	MOVQ  g_m(R15), AX
	CMPQ  R15, m_g0(AX)
	JNE   classified

inC:
	INCL BX

classified:
	CMPL R12, $const_haltSignal
	JEQ  asked
	WANTED(R12, R8)
	IS_IN(R12, const_ignored)
	JCS  ignorable
	CMPL R12, $SIGTRAP
	JNE  fault
	CMPL signalInfo_code(R13), $const_tracedStep
	JEQ  halt

fault:
	TESTL BX, BX
	JEQ   previous
	CMPL  R12, $SIGTRAP
	JEQ   crash
	CMPQ  libcAction_handler(R8), $SIG_IGN
	JHI   wanted

crash:
	IS_FORKED
	JNE  die
	CMPL signalInfo_code(R13), $const_sentByKill
	JEQ  previous

halt:
	MOVL $const_slotHalted, BX
	JMP  report<>(SB)

ignorable:
	CMPQ  libcAction_handler(R8), $SIG_IGN
	JHI   wanted
	TESTL BX, BX
	JEQ   previous
	RET

asked:
	CMPL  signalInfo_code(R13), $const_sentByQueue
	JNE   previous
	TESTL BX, BX
	JEQ   decline

	// A thread with faults blocked is one of Go's that is just starting or ending.
	BTQ $(SIGSEGV-1), context_mask(R14)
	JCS decline

	// Go's own threads call the C library too, so one that Go knows must have been vouched for.
	TESTQ R15, R15
	JEQ   halt
	CMPQ  signalInfo_value(R13), $0
	JNE   halt

decline:
	MOVL $const_slotDeclined, BX
	JMP  report<>(SB)

previous:
	LEAQ shared<>+shared_previous(SB), AX
	MOVQ (AX)(R12*8), BX
	CMPQ BX, $SIG_IGN
	JHI  forward
	RET

wanted:
	MOVQ  libcAction_handler(R8), BX
	TESTL $const_resetsItself, libcAction_flags(R8)
	JEQ   mask
	MOVQ  $0, libcAction_handler(R8)

mask:
	MOVQ $~const_unblockable, AX
	ANDQ libcAction_mask(R8), AX
	ORQ  context_mask(R14), AX
	MOVQ AX, -8(SP)
	MOVL $SIG_SETMASK, DI
	LEAQ -8(SP), SI
	XORL DX, DX
	MOVL $8, R10
	MOVL $SYS_rt_sigprocmask, AX
	SYSCALL

forward:
	MOVL R12, DI
	MOVQ R13, SI
	MOVQ R14, DX
	JMP  BX

die:
	// With the default action back, the signal is sent again. It comes when this handler returns.
	MOVL   AX, BX
	PXOR   X0, X0
	MOVUPS X0, -32(SP)
	MOVUPS X0, -16(SP)
	MOVL   R12, DI
	LEAQ   -32(SP), SI
	XORL   DX, DX
	MOVL   $8, R10
	MOVL   $SYS_rt_sigaction, AX
	SYSCALL
	MOVL   $SYS_gettid, AX
	SYSCALL
	MOVL   BX, DI
	MOVL   AX, SI
	MOVL   R12, DX
	MOVL   $SYS_tgkill, AX
	SYSCALL
	RET

// report fills in a slot from the handler's registers, gives it the state in BX, and rings the bell.
// A thread that halts then sleeps until it is resumed. R9 is the status of an exit.
TEXT report<>(SB), NOSPLIT|NOFRAME, $0
search:
	LEAQ shared<>+shared_slots(SB), R8
	LEAQ (const_slotCount*slot__size)(R8), DX

claim:
	MOVL     $const_slotFree, AX
	MOVL     $const_slotClaimed, CX
	LOCK
	CMPXCHGL CX, slot_state(R8)
	JEQ      fill
	ADDQ     $slot__size, R8
	CMPQ     R8, DX
	JCS      claim
	MOVL     $SYS_sched_yield, AX
	SYSCALL
	JMP      search

fill:
	MOVL $SYS_gettid, AX
	SYSCALL
	MOVL AX, slot_id(R8)
	MOVL R12, slot_signal(R8)
	MOVL R9, slot_status(R8)
	MOVQ R13, slot_info(R8)
	MOVQ R14, slot_context(R8)
	MOVQ R15, slot_g(R8)
	MOVL BX, slot_state(R8)
	LEAQ shared<>+shared_bell(SB), DI
	LOCK
	INCL (DI)
	MOVL $const_futexWake, SI
	MOVL $1, DX
	MOVL $SYS_futex, AX
	SYSCALL
	CMPL BX, $const_slotHalted
	JEQ  sleep
	RET

sleep:
	MOVL slot_state(R8), DX
	CMPL DX, $const_slotResumed
	JEQ  resumed
	LEAQ slot_state(R8), DI
	MOVL $const_futexWait, SI
	XORL R10, R10
	MOVL $SYS_futex, AX
	SYSCALL
	JMP  sleep

resumed:
	MOVL $const_slotFree, slot_state(R8)
	RET

// onExit(status, argument) halts the thread for good, so it need keep no register.
TEXT onExit<>(SB), NOSPLIT|NOFRAME, $0
	IS_FORKED
	JEQ halt
	RET

halt:
	MOVL DI, R9
	XORL R12, R12
	XORL R13, R13
	XORL R14, R14
	XORL R15, R15
	MOVL $const_slotHalted, BX
	JMP  report<>(SB)

// sigaction(signal, action, old) keeps those in R8, R9 and R10. Its frame holds a copy of the action,
// and above that the signal and old.
#define SIGACTION_FRAME (libcAction__size+16)

TEXT sigaction<>(SB), NOSPLIT|NOFRAME, $0
	ADJSP   $SIGACTION_FRAME
	MOVLQSX DI, R8
	MOVQ    SI, R9
	MOVQ    DX, R10
	TESTQ   R9, R9
	JEQ     copied
	MOVQ    SP, DI
	COPY_ACTION
	MOVQ    SP, R9

copied:
	LEAQ -1(R8), AX
	CMPQ AX, $(const_signalCount-1)
	JCC  refuse
	IS_IN(R8, const_reserved)
	JCS  refuse
	IS_IN(R8, const_fronted)
	JCC  install
	IS_FORKED
	JNE  install

	WANTED(R8, DX)
	TESTQ R10, R10
	JEQ   note
	MOVQ  DX, SI
	MOVQ  R10, DI
	COPY_ACTION

note:
	TESTQ R9, R9
	JEQ   succeed
	MOVQ  R9, SI
	MOVQ  DX, DI
	COPY_ACTION
	JMP   succeed

refuse:
	// The C library sets errno for signal 0.
	XORL R8, R8

install:
	ORL   $const_onStack, libcAction_flags(SP)
	MOVQ  R8, (libcAction__size)(SP)
	MOVQ  R10, (libcAction__size+8)(SP)
	MOVL  R8, DI
	MOVQ  R9, SI
	MOVQ  R10, DX
	MOVQ  shared<>+shared_libcSigaction(SB), AX
	CALL  AX
	TESTL AX, AX
	JNE   done
	MOVQ  (libcAction__size)(SP), R8
	MOVQ  (libcAction__size+8)(SP), DI
	TESTQ DI, DI
	JEQ   succeed
	IS_IN(R8, const_handledByJava)
	JCS   succeed
	ANDL  $~const_onStack, libcAction_flags(DI)
	MOVQ  shared<>+shared_goHandler(SB), AX
	CMPQ  AX, libcAction_handler(DI)
	JNE   succeed
	XORL  AX, AX
	MOVL  $(libcAction__size/8), CX
	REP
	STOSQ

succeed:
	XORL AX, AX

done:
	ADJSP $-SIGACTION_FRAME
	RET

// sigmask(how, set, old) is pthread_sigmask. Go calls it too, to start a thread with all blocked.
TEXT sigmask<>(SB), NOSPLIT|NOFRAME, $0
	TESTQ SI, SI
	JEQ   call
	MOVQ  (SP), R8
	LEAQ  runtime·text(SB), AX
	CMPQ  R8, AX
	JCS   fromC
	LEAQ  runtime·etext(SB), AX
	CMPQ  R8, AX
	JCS   call

fromC:
	MOVQ $~const_unblockable, AX
	ANDQ (SI), AX
	MOVQ AX, -8(SP)
	LEAQ -8(SP), SI

call:
	MOVL $8, R10
	MOVL $SYS_rt_sigprocmask, AX
	SYSCALL
	NEGL AX
	RET

// NOTE_CALLER stores a Caller at an offset from DI. R10 is the caller's stack pointer.
#define NOTE_CALLER(at) \
	MOVQ BX, (at+Caller_bx)(DI);   \
	MOVQ BP, (at+Caller_bp)(DI);   \
	MOVQ R12, (at+Caller_r12)(DI); \
	MOVQ R13, (at+Caller_r13)(DI); \
	MOVQ R14, (at+Caller_r14)(DI); \
	MOVQ R15, (at+Caller_r15)(DI); \
	MOVQ R10, (at+Caller_sp)(DI);  \
	MOVQ -8(R10), R10;             \
	MOVQ R10, (at+Caller_pc)(DI)

// noteCaller stores a Caller after the word that DI points to, and goes on to R11.
TEXT noteCaller<>(SB), NOSPLIT|NOFRAME, $0
	TESTQ DI, DI
	JEQ   noted
	LEAQ  8(SP), R10
	NOTE_CALLER(8)

noted:
	JMP R11

#define INTEGER(number) (Call_Integers+8*number)
#define FLOAT(number) (Call_Floats+8*number)

// invoke(call) keeps that in BX, and the address of errno in R12.
TEXT invoke<>(SB), NOSPLIT|NOFRAME, $0
	PUSHQ BP
	MOVQ  SP, BP
	PUSHQ BX
	PUSHQ R12
	MOVQ  DI, BX
	MOVQ  shared<>+shared_errnoLocation(SB), AX
	CALL  AX
	MOVQ  AX, R12
	MOVQ  Call_stackSize(BX), CX
	SUBQ  CX, SP
	ANDQ  $-16, SP
	MOVQ  Call_Stack(BX), SI
	MOVQ  SP, DI
	REP
	MOVSB
	MOVQ  INTEGER(0)(BX), AX
	MOVQ  INTEGER(1)(BX), CX
	MOVQ  INTEGER(2)(BX), DX
	MOVQ  INTEGER(6)(BX), SI
	MOVQ  INTEGER(7)(BX), DI
	MOVQ  INTEGER(8)(BX), R8
	MOVQ  INTEGER(9)(BX), R9
	MOVQ  FLOAT(0)(BX), X0
	MOVQ  FLOAT(1)(BX), X1
	MOVQ  FLOAT(2)(BX), X2
	MOVQ  FLOAT(3)(BX), X3
	MOVQ  FLOAT(4)(BX), X4
	MOVQ  FLOAT(5)(BX), X5
	MOVQ  FLOAT(6)(BX), X6
	MOVQ  FLOAT(7)(BX), X7
	MOVQ  Call_Target(BX), R11
	CALL  R11
	MOVQ  AX, INTEGER(0)(BX)
	MOVQ  DX, INTEGER(2)(BX)
	MOVQ  X0, FLOAT(0)(BX)
	MOVQ  X1, FLOAT(1)(BX)
	MOVL  (R12), AX
	MOVL  AX, Call_Errno(BX)
	LEAQ  -16(BP), SP
	POPQ  R12
	POPQ  BX
	POPQ  BP
	RET

// upcall is where each upcall's stub leads, with its target in R11. Its frame is a Call, and is a
// word more than a multiple of sixteen bytes.
#define UPCALL_FRAME ((Call__size|15)-7+16)

TEXT upcall<>(SB), NOSPLIT|NOFRAME, $0
	ADJSP $UPCALL_FRAME
	MOVQ  CX, INTEGER(1)(SP)
	MOVQ  DX, INTEGER(2)(SP)
	MOVQ  SI, INTEGER(6)(SP)
	MOVQ  DI, INTEGER(7)(SP)
	MOVQ  R8, INTEGER(8)(SP)
	MOVQ  R9, INTEGER(9)(SP)
	MOVQ  X0, FLOAT(0)(SP)
	MOVQ  X1, FLOAT(1)(SP)
	MOVQ  X2, FLOAT(2)(SP)
	MOVQ  X3, FLOAT(3)(SP)
	MOVQ  X4, FLOAT(4)(SP)
	MOVQ  X5, FLOAT(5)(SP)
	MOVQ  X6, FLOAT(6)(SP)
	MOVQ  X7, FLOAT(7)(SP)
	MOVQ  R11, Call_Target(SP)
	LEAQ  (UPCALL_FRAME+8)(SP), R10
	MOVQ  R10, Call_Stack(SP)
	LEAQ  Call_Caller(SP), DI
	NOTE_CALLER(0)
	MOVQ  SP, DI
	MOVQ  shared<>+shared_serveUpcall(SB), AX
	CALL  AX
	MOVQ  INTEGER(0)(SP), AX
	MOVQ  INTEGER(2)(SP), DX
	MOVQ  FLOAT(0)(SP), X0
	MOVQ  FLOAT(1)(SP), X1
	ADJSP $-UPCALL_FRAME
	RET
