package script

import (
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"mvdan.cc/sh/v3/syntax"
)

// firstJobID is the process ID that $! gives for a shell's first job.
const firstJobID = 7

// job is a wait in the background.
type job struct {
	end    time.Duration
	status int
}

func (j job) left(now time.Duration) time.Duration {
	if j.end >= Never {
		return Never
	}
	return max(0, j.end-now)
}

// pause lets time pass in the foreground.
func (w *walk) pause(d time.Duration) {
	if w.verdict != walking || d == 0 {
		return
	}
	if w.awaitSignal(); w.now+d >= Never {
		w.stop(forever)
		return
	}
	w.now += d
}

func (sh *shell) sleep(args []string) int {
	sh.pause(sh.sleepLength(args))
	return 0
}

var sleepUnits = map[string]time.Duration{"": time.Second, "s": time.Second, "m": time.Minute, "h": time.Hour, "d": 24 * time.Hour}

// sleepLength adds up the arguments of sleep. No process sleeps less than a millisecond.
func (sh *shell) sleepLength(args []string) time.Duration {
	if len(args) == 0 {
		sh.refuse()
	}
	var total float64
	for _, arg := range args {
		number := strings.TrimRight(arg, "smhd")
		unit, known := sleepUnits[arg[len(number):]]
		n, err := strconv.ParseFloat(number, 64)
		if err != nil || !known || math.IsNaN(n) || n < 0 || strings.ContainsAny(number, "xX_") {
			sh.refuse()
			return 0
		}
		total += n * float64(unit)
	}
	if total == 0 {
		return 0
	}
	return max(time.Millisecond, time.Duration(math.Round(min(total, float64(Never)))))
}

// followsNothing says whether the arguments of tail are those of the idiom for waiting.
func followsNothing(args []string) bool {
	return len(args) == 2 && slices.Contains(args, "/dev/null") && (slices.Contains(args, "-f") || slices.Contains(args, "-F"))
}

// startJob starts a command in the background, where only waiting is understood.
func (sh *shell) startJob(stmt *syntax.Stmt) {
	var argv []string
	if call, ok := stmt.Cmd.(*syntax.CallExpr); ok && len(call.Assigns)+len(stmt.Redirs) == 0 {
		argv = sh.fields(call.Args)
	}
	length := Never
	switch {
	case len(argv) > 0 && programName(argv[0]) == "sleep":
		length = sh.sleepLength(argv[1:])
	case len(argv) == 0 || programName(argv[0]) != "tail" || !followsNothing(argv[1:]):
		sh.refuse()
	}
	sh.lastJob, sh.status = firstJobID+len(sh.jobs), 0
	sh.jobs = append(sh.jobs, job{end: sh.now + length})
}

// jobNamed returns the index of the job that the only argument names.
func (sh *shell) jobNamed(args []string) (int, bool) {
	if len(args) == 1 {
		if i := sh.integer(args[0]) - firstJobID; i >= 0 && i < int64(len(sh.jobs)) {
			return int(i), true
		}
	}
	sh.refuse()
	return 0, false
}

func (sh *shell) wait(args []string) int {
	from, to, status := 0, len(sh.jobs), 0
	if len(args) > 0 {
		i, ok := sh.jobNamed(args)
		if !ok {
			return 1
		}
		from, to, status = i, i+1, sh.jobs[i].status
	}
	var longest time.Duration
	sh.spend(to - from)
	for _, j := range sh.jobs[from:to] {
		longest = max(longest, j.left(sh.now))
	}
	// Unlike a foreground command, wait gives way to a trap at once.
	if longest > 0 && sh.awaitSignal() && sh == sh.root && sh.onTerm.action != "" {
		return codeTerminated
	}
	if sh.pause(longest); to == len(sh.jobs) {
		sh.jobs = sh.jobs[:from]
	}
	return status
}

func (sh *shell) kill(args []string) int {
	if len(args) > 0 && (args[0] == "-TERM" || args[0] == "-15") {
		args = args[1:]
	}
	i, ok := sh.jobNamed(args)
	if !ok || sh.jobs[i].left(sh.now) == 0 {
		return sh.refuse()
	}
	sh.jobs[i] = job{end: sh.now, status: codeTerminated}
	return 0
}
