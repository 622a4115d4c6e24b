package script

import "strings"

// trap is a shell's reaction to a signal. An empty action ignores the signal.
type trap struct {
	set    bool
	action string
}

// signalState follows the SIGTERM of a walk that has one.
type signalState int

const (
	noSignal signalState = iota
	signalComing
	signalPending
	signalHandled
)

func (sh *shell) trap(args []string) int {
	if len(args) > 0 && args[0] == "--" {
		args = args[1:]
	}
	if len(args) < 2 || len(args[0]) > 1 && args[0][0] == '-' {
		return sh.refuse()
	}
	handler := trap{set: true, action: args[0]}
	if args[0] == "-" {
		handler = trap{}
	}
	for _, name := range args[1:] {
		switch strings.TrimPrefix(strings.ToUpper(name), "SIG") {
		case "TERM", "15":
			sh.onTerm = handler
		case "EXIT", "0":
			sh.onExit = handler
		case "HUP", "1", "INT", "2", "QUIT", "3", "KILL", "9", "USR1", "10", "USR2", "12":
			// Nothing sends these, or nothing can catch them.
		default:
			return sh.refuse()
		}
	}
	return 0
}

// awaitSignal is called where the command spends time, and so where SIGTERM
// finds it. It says whether the signal has just come.
func (w *walk) awaitSignal() bool {
	if !w.root.onTerm.set {
		return false
	}
	if w.trapped = true; w.signal != signalComing {
		return false
	}
	w.signal, w.signalledAt = signalPending, w.now
	return true
}

// handleSignal is called between commands, where a shell runs its traps.
func (sh *shell) handleSignal() {
	if sh.signal == signalPending && sh == sh.root && sh.going() {
		sh.signal = signalHandled
		sh.handle(sh.onTerm)
	}
}

// handle runs a trap, which changes the status only if it exits.
func (sh *shell) handle(handler trap) {
	status := sh.status
	if sh.statements(sh.parse(handler.action)); sh.jump != jumpExit {
		sh.status = status
	}
}
