package tui

// A paneID names a pane.
type paneID int

const (
	framesID paneID = iota
	threadsID
	sourceID
	bytecodeID
	machineID
	localsID
	operandsID
	consoleID
	breakpointsID
	regionsID
	traceID
	timelineID
	// A pane that is added here becomes a tab beside the console, in every layout.
	registersID // only while stepping machine code
	numberedPanes

	// Each side of a comparison has its own panes, from sourceID to operandsID.
	panesPerSide = operandsID - sourceID + 1
	hangID       = numberedPanes + 2*panesPerSide
	paneCount    = hangID + 1
)

// paneTable has the key that focuses each numbered pane, and what the pane is. Those that show a place
// in the code come from addPlace.
var paneTable = [numberedPanes]struct {
	key  string
	pane func(*model) pane
}{
	framesID:      {"1", func(m *model) pane { return m.frames }},
	threadsID:     {"2", func(m *model) pane { return &threadsPane{snapshot: m.snapshot} }},
	sourceID:      {key: "3"},
	bytecodeID:    {key: "4"},
	machineID:     {key: "5"},
	localsID:      {key: "6"},
	operandsID:    {key: "7"},
	consoleID:     {"8", func(m *model) pane { return m.console }},
	breakpointsID: {"9", func(*model) pane { return &breakpointsPane{} }},
	regionsID:     {"0", func(*model) pane { return &regionsPane{} }},
	traceID:       {"T", func(*model) pane { return &tracePane{} }},
	timelineID:    {"H", func(m *model) pane { return m.timeline }},
	registersID:   {"M", func(*model) pane { return &registersPane{} }},
}

// paneKeys lists the keys in the order of the panes.
func paneKeys() (keys []string) {
	for _, row := range paneTable {
		keys = append(keys, row.key)
	}
	return keys
}

// withLaterTabs is a slot with some panes and then those that always follow them.
func withLaterTabs(weight int, ids ...paneID) node {
	for id := traceID; id < registersID; id++ {
		ids = append(ids, id)
	}
	return tabs(weight, ids...)
}

// onSide is the pane of the same kind on one side of a comparison.
func (id paneID) onSide(side int) paneID {
	return numberedPanes + paneID(side)*panesPerSide + id - sourceID
}

// kind is the numbered pane that shows the same things.
func (id paneID) kind() paneID {
	if id < numberedPanes || id == hangID {
		return id
	}
	return sourceID + (id-numberedPanes)%panesPerSide
}

func (id paneID) showsCode() bool { return id.kind() >= sourceID && id.kind() <= machineID }

// showsStop reports whether all that a pane shows is out of date once the program runs.
func (id paneID) showsStop() bool {
	return id >= numberedPanes || id == timelineID || id < consoleID && !id.showsCode()
}
