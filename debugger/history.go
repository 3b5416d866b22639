package debugger

// History says how far back the program can go.
type History struct {
	// Problem is why there is no history; the other fields are then zero.
	Problem string `json:"problem,omitempty"`
	// Begins says why history does not reach back to the start of main, if it does not.
	Begins      string `json:"begins,omitempty"`
	Checkpoints int    `json:"checkpoints"`
	Bytes       int64  `json:"bytes"`
	Budget      int64  `json:"budget"`
	// A turn is one thread's time on the processor. The program is in Turn, which is before
	// LastTurn if it has gone back.
	FirstTurn int64 `json:"firstTurn"`
	Turn      int64 `json:"turn"`
	LastTurn  int64 `json:"lastTurn"`
	// Lanes is the timeline, whose columns stand for equal numbers of turns. Turn is in Column.
	Lanes  []Lane `json:"lanes"`
	Column int    `json:"column"`
}

// A Lane is when a thread has run.
type Lane struct {
	ThreadID ThreadID `json:"threadId"`
	Thread   string   `json:"thread"`
	Ran      []bool   `json:"ran"` // in each column
}

// History describes the program's past, with a timeline of at most so many columns.
func (s *Session) History(columns int) History {
	start, origin, err := s.history.Start()
	if err != nil {
		return History{Problem: err.Error(), Lanes: []Lane{}}
	}
	h := History{
		Begins: beginsWhere(origin), Lanes: []Lane{},
		FirstTurn: int64(start.Turn), Turn: int64(s.machine.Turn()), LastTurn: int64(s.history.Present().Turn),
	}
	h.Checkpoints, h.Bytes, h.Budget = s.history.Usage()
	lanes, column := s.history.Lanes(max(columns, 1))
	for _, lane := range lanes {
		h.Lanes = append(h.Lanes, Lane{ThreadID(lane.Thread), lane.Name, lane.Ran})
	}
	h.Column = column
	return h
}

func beginsWhere(origin string) string {
	if origin == "" {
		return ""
	}
	return "History begins late, because " + origin + "."
}
