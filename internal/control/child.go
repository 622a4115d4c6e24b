package control

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os/exec"
	"strings"
	"syscall"
	"time"

	"github.com/backlot-testbed/backlot/internal/manifest"
)

// ServeCommand is the hidden command that reads a Request on its standard input
// and answers with Events on its standard output.
const ServeCommand = "serve"

// Request asks for a cluster.
type Request struct {
	Protocol int     `json:"protocol"`
	Dir      string  `json:"dir"`
	Changes  Changes `json:"changes"`

	// Documents are applied before the cluster counts as ready.
	Documents []manifest.Document `json:"documents,omitempty"`
	// Empty leaves the default cloud and nodes out of a new cluster.
	Empty bool `json:"empty,omitempty"`

	// Scratch makes it a throwaway cluster, which ends when its standard
	// input does, and then removes this directory, which holds Dir.
	Scratch string `json:"scratch,omitempty"`
	// Bare leaves out Backlot's controllers, which a Go test runs itself.
	Bare bool `json:"bare,omitempty"`
	// NoKinds leaves out Backlot's CRDs too.
	NoKinds bool `json:"noKinds,omitempty"`
}

// Event is one line of the answer. Ready or Error is the last.
type Event struct {
	Progress string `json:"progress,omitempty"`
	Ready    bool   `json:"ready,omitempty"`
	Error    string `json:"error,omitempty"`
}

// stopTimeout is how long a child may take to end before it is killed.
const stopTimeout = 10 * time.Second

// Child is a cluster's process.
type Child struct {
	command *exec.Cmd
	// lifeline is the child's standard input. The kernel closes it however the parent ends.
	lifeline io.WriteCloser
}

// StartChild starts a cluster in a process of its own, and returns when it is ready.
func StartChild(ctx context.Context, binary string, request Request, progress func(string)) (*Child, error) {
	command := exec.Command(binary, ServeCommand)
	// In a session of its own, the terminal's signals do not reach it.
	command.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	command.Dir = "/"
	var stderr bytes.Buffer
	command.Stderr = &stderr
	stdin, err := command.StdinPipe()
	if err != nil {
		return nil, err
	}
	stdout, err := command.StdoutPipe()
	if err != nil {
		return nil, err
	}
	if err := command.Start(); err != nil {
		return nil, err
	}
	child := &Child{command: command, lifeline: stdin}
	defer context.AfterFunc(ctx, func() { _ = stdin.Close() })()

	request.Protocol = Protocol
	// If the child is not listening, its answer or its end says why.
	_ = json.NewEncoder(stdin).Encode(request)
	for events := json.NewDecoder(stdout); ; {
		var event Event
		err := events.Decode(&event)
		switch {
		case ctx.Err() != nil:
			_ = child.Stop()
			return nil, context.Cause(ctx)
		case err != nil:
			_ = child.Stop()
			return nil, fmt.Errorf("%s ended before the cluster was ready (%s): %s", binary, command.ProcessState, strings.TrimSpace(stderr.String()))
		case event.Error != "":
			_ = child.Stop()
			return nil, errors.New(event.Error)
		case event.Ready:
			return child, nil
		}
		progress(event.Progress)
	}
}

// Keep frees a throwaway cluster from this process. It then runs, and has its folder, until `backlot down`.
func (c *Child) Keep() error {
	return errors.Join(json.NewEncoder(c.lifeline).Encode(true), c.lifeline.Close())
}

// Stop ends a throwaway cluster, or any that is not yet ready, and waits for its process.
func (c *Child) Stop() error {
	_ = c.lifeline.Close()
	defer time.AfterFunc(stopTimeout, func() { _ = c.command.Process.Kill() }).Stop()
	return c.command.Wait()
}
