package hang

// A semaphore only counts. To tell where its permits went, the ways in and out have probes, for as long
// as that costs next to nothing.

import (
	"slices"

	"example.com/vmdbg/debugger/internal/code"
	"example.com/vmdbg/vm"
	"example.com/vmdbg/vm/bytecode"
	"example.com/vmdbg/vm/heap"
)

const (
	semaphoresKept = 64
	takesKept      = 1024
	// firstPermits is the allowance for recording them.
	firstPermits = 5_000
)

// A take is permits that have been acquired and not released.
type take struct {
	thread  *vm.Thread
	at      site
	permits int
}

type account struct {
	sync  heap.WeakHandle
	takes []take
	// signals says that permits have been released which nobody had, so they are no loans.
	signals bool
}

type permits struct {
	*recorder
	accounts  []*account
	sites     []site
	allowance allowance
}

func (p *permits) watch(class *vm.Class) {
	if class.Name != concurrent+"Semaphore" {
		return
	}
	for _, m := range class.Methods {
		if m.Name == "release" {
			p.sites = append(p.sites, code.At(m, 0))
		} else if hasAnyPrefix(m.Name, "acquire", "tryAcquire") {
			p.sites = append(p.sites, filter(code.All(m), func(at site) bool { return at.Instr().Op.IsReturn() })...)
		}
	}
	for _, at := range p.sites {
		p.probe(at, p.record)
	}
}

func (p *permits) record(t *vm.Thread, top vm.Frame) {
	if !p.allowance.spend(p.clock, firstPermits) {
		p.giveUp()
		return
	}
	count := 1
	if top.Method.Descriptor[1] == 'I' {
		count = int(top.Local(1).Int())
	}
	a := p.accountOf(p.core(receiver(top)))
	switch {
	case top.Method.Name == "release":
		a.release(t, count)
	case code.Of(top).Instr().Op == bytecode.Ireturn && top.ReturnValue().Slot.Int() == 0:
	case !a.signals && len(a.takes) < takesKept:
		a.takes = append(a.takes, take{t, p.callerOf(t), count})
	}
}

// release takes the permits to be the thread's own newest, or else the oldest.
func (a *account) release(t *vm.Thread, count int) {
	for count > 0 && len(a.takes) > 0 {
		i := len(a.takes) - 1
		for i > 0 && a.takes[i].thread != t {
			i--
		}
		released := min(count, a.takes[i].permits)
		count -= released
		a.takes[i].permits -= released
		if a.takes[i].permits == 0 {
			a.takes = slices.Delete(a.takes, i, i+1)
		}
	}
	a.signals = a.signals || count > 0
}

func (p *permits) find(sync heap.Ref) *account {
	for _, a := range slices.Backward(p.accounts) {
		if p.Heap.GetWeak(a.sync) == sync {
			return a
		}
	}
	return nil
}

func (p *permits) accountOf(sync heap.Ref) *account {
	if a := p.find(sync); a != nil {
		return a
	}
	if len(p.accounts) == semaphoresKept {
		settled := max(slices.IndexFunc(p.accounts, func(a *account) bool { return len(a.takes) == 0 }), 0)
		p.Heap.FreeWeakHandle(p.accounts[settled].sync)
		p.accounts = slices.Delete(p.accounts, settled, settled+1)
	}
	a := &account{sync: p.Heap.NewWeakHandle(sync)}
	p.accounts = append(p.accounts, a)
	return a
}

func (p *permits) giveUp() {
	for _, at := range p.sites {
		p.unprobe(at)
	}
	for _, a := range p.accounts {
		p.Heap.FreeWeakHandle(a.sync)
	}
	p.sites = nil
	p.accounts = nil
}

// takenOf lists the permits that are out, and reports whether that is known of the object.
func (p *permits) takenOf(sync heap.Ref) (takes []take, recorded bool) {
	if p.sites == nil || !p.is(sync, semaphoreSync) {
		return nil, false
	}
	if a := p.find(sync); a != nil && !a.signals {
		return filter(a.takes, func(t take) bool { return t.at.Method != nil }), true
	}
	return nil, true
}
