package hunt

import (
	"context"
	"errors"
	"fmt"

	"example.com/vmdbg/debugger/recording"
)

// record runs the failing seed once more, on a new machine with a journal, as far as the failure.
func (s *search) record(ctx context.Context) (err error) {
	var trouble error
	w := &worker{search: s, recordIn: s.Record, warn: func(text string) { trouble = errors.New(text) }}
	defer func() { err = errors.Join(err, w.close(), trouble) }()
	again, err := w.run(ctx, plan{seed: s.failed.seed, thorough: true})
	if err != nil {
		return err
	}
	if !again.failure.sameAs(s.failed.failure) && !s.failed.failure.endless {
		return fmt.Errorf("the run that is recorded in %s did not fail in the same way", s.Record)
	}
	if f, journal := again.failure, w.runtime.Machine.Journal(); f != nil && f.kind != exitKind {
		if f.findings != nil {
			recording.Diagnosed(journal, f.findings, nil)
		}
		journal.Finish(fmt.Sprintf("the hunt had found its failure (%s)", f.kind))
	}
	return nil
}
