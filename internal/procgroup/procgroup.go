// Package procgroup runs a program whose processes all end together, and with this one.
package procgroup

import (
	"cmp"
	"io"
	"os"
	"os/exec"
	"syscall"
	"time"
)

// watchdog leads the group, and kills it when its input ends, which the kernel sees to however this process
// ends. It is a shell so that killing every process named backlot does not take it first.
const watchdog = "trap '' HUP INT QUIT TERM; echo; read -r _; kill -s KILL 0"

// drainTimeout bounds the wait for output that a process which has left the group could hold open.
const drainTimeout = time.Second

// Group is a program that has been started.
type Group struct {
	leader   *exec.Cmd
	lifeline io.Closer
	exited   chan struct{}
	state    *os.ProcessState
}

// Start starts a command, whose standard output and error go to output.
func Start(command *exec.Cmd, output io.Writer) (*Group, error) {
	g := &Group{leader: exec.Command("/bin/sh", "-c", watchdog), exited: make(chan struct{})}
	g.leader.SysProcAttr, g.leader.Dir = &syscall.SysProcAttr{Setpgid: true}, "/"
	lifeline, inErr := g.leader.StdinPipe()
	armed, outErr := g.leader.StdoutPipe()
	if err := cmp.Or(inErr, outErr, g.leader.Start()); err != nil {
		return nil, err
	}
	g.lifeline = lifeline
	command.SysProcAttr = &syscall.SysProcAttr{Setpgid: true, Pgid: g.leader.Process.Pid}
	command.Stdout, command.Stderr, command.WaitDelay = output, output, drainTimeout
	_, err := armed.Read(make([]byte, 1))
	if err == nil {
		err = command.Start()
	}
	if err != nil {
		close(g.exited)
		g.Kill()
		return nil, err
	}
	go func() {
		defer close(g.exited)
		_ = command.Wait()
		g.state = command.ProcessState
	}()
	return g, nil
}

// Exited is closed when the program's first process has ended, after which State says how.
func (g *Group) Exited() <-chan struct{} { return g.exited }

// State must wait for Exited.
func (g *Group) State() *os.ProcessState { return g.state }

// Stop asks the processes to end, and kills those that are left after a time.
func (g *Group) Stop(grace time.Duration) {
	g.signal(syscall.SIGTERM)
	select {
	case <-g.exited:
	case <-time.After(grace):
	}
	g.Kill()
}

// Kill ends every process at once. Call it or Stop once, also after the program has exited.
func (g *Group) Kill() {
	g.signal(syscall.SIGKILL)
	_ = g.lifeline.Close()
	_ = g.leader.Wait()
	<-g.exited
}

// The group's ID cannot be another's, since its leader is not reaped before Kill.
func (g *Group) signal(signal syscall.Signal) { _ = syscall.Kill(-g.leader.Process.Pid, signal) }
