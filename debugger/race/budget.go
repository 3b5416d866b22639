package race

// A probe costs about as much as a hundred ticks, so a hot loop cannot be checked all the time. But races
// are in new code as often as in hot code, and a hot race comes again. So checks are paid from a credit that
// the program's ticks refill. While there is none, a method that has had its share is suspended: it loses
// the probes on its plain accesses for a while, which doubles each time, or until another thread
// comes to life.
//
// All of this counts ticks and probes, so it is the same in each run of one schedule.

const (
	// The credit is in probes. Reading a stack costs as much as stackCost of them.
	firstCredit = 1_000_000
	stackCost   = 4
	// ticksPerProbe sets the refill, and mostCredit bounds what can be saved up.
	ticksPerProbe = 64
	mostCredit    = firstCredit
	// share is how many probes a method gets in each of its times, whatever the credit.
	share = 400
	// resumeCredit is enough for a turn of each of a few threads, and resumeCost what compiling a method again costs.
	resumeCredit = 150_000
	resumeCost   = 2_000
	// firstPause is how many ticks a method's first suspension lasts at least.
	firstPause = 2_000_000
)

type budget struct {
	credit    int64
	ticks     int64
	welcomes  int
	suspended []*probedMethod
	// newcomer has been welcomed and has not had its turn yet. Until then, the others run up a debt.
	newcomer *thread
}

// An allowance is a method's part of the budget.
type allowance struct {
	spent       int
	suspended   bool
	suspensions int
	until       int64 // in ticks
}

// admits charges a plain access, and reports whether it is to be checked.
func (d *Detector) admits(t *thread, m *probedMethod) bool {
	if m.suspended {
		return false
	}
	d.budget.credit--
	m.spent++
	limit := int64(0)
	if d.budget.newcomer != nil {
		limit = -resumeCredit
	}
	if d.budget.credit < limit && m.spent > share {
		d.suspend(m)
	}
	return !t.isService && (!m.inJDK || isCalledByProgram(t))
}

func (d *Detector) suspend(m *probedMethod) {
	const longestPause = 12 // doublings
	if m.suspensions == 0 {
		d.summary.Sampled++
	}
	m.suspended = true
	m.until = d.budget.ticks + firstPause<<min(m.suspensions, longestPause)
	m.suspensions++
	d.budget.suspended = append(d.budget.suspended, m)
	d.interpret(m.method)
	for i := range m.sites {
		if m.sites[i].action >= plainField && !m.sites[i].isAlwaysProbed() {
			d.subscription.RemoveProbe(m.method, i)
		}
	}
}

func (d *Detector) resume(m *probedMethod) {
	m.suspended = false
	m.spent = 0
	d.budget.credit -= resumeCost
	if m.gone {
		return
	}
	d.interpret(m.method)
	for i := range m.sites {
		if m.sites[i].action >= plainField && !m.sites[i].isAlwaysProbed() {
			d.subscription.AddProbe(m.method, i)
		}
	}
}

// resumeSome goes through the suspended methods, longest suspended first, for as long as the credit lasts.
func (d *Detector) resumeSome(isDue func(*probedMethod) bool) {
	var waiting []*probedMethod
	for _, m := range d.budget.suspended {
		if d.budget.credit > resumeCredit/2 && isDue(m) {
			d.resume(m)
		} else {
			waiting = append(waiting, m)
		}
	}
	d.budget.suspended = waiting
}

func (d *Detector) earn(ticks int64) {
	b := &d.budget
	before := b.ticks
	b.ticks += ticks
	// A debt is not carried far, or one burst of new code would keep all hot code unchecked for long.
	b.credit = min(max(b.credit, -resumeCredit)+b.ticks/ticksPerProbe-before/ticksPerProbe, mostCredit)
	if b.credit >= resumeCredit && b.ticks/firstPause != before/firstPause {
		d.resumeSome(func(m *probedMethod) bool { return m.until <= b.ticks })
	}
}

// welcome looks closely again when a thread has been started, or woken for one of its first times. It does
// so for each of the first threads, and then ever less often.
func (d *Detector) welcome(t *thread) {
	const fewWakings, first = 3, 16
	b := &d.budget
	t.wakings++
	if b.suspended == nil || t.isService || t.wakings > fewWakings {
		return
	}
	b.welcomes++
	if b.welcomes <= first || b.welcomes&(b.welcomes-1) == 0 {
		b.credit = max(b.credit, resumeCredit)
		b.newcomer = t
		d.resumeSome(func(*probedMethod) bool { return true })
	}
}
