package kubelet

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/backlot-testbed/backlot/internal/fakes/kubelet/lifecycle"
	"github.com/backlot-testbed/backlot/internal/fakes/kubelet/script"
	"github.com/backlot-testbed/backlot/internal/fakes/kubelet/server"
)

const (
	maxStdin = 1 << 20
	// stdinPatience is how long input may pause before it counts as complete, so that an open terminal hangs nothing.
	stdinPatience = time.Second
)

// Exec implements server.Backend. A test's hook answers first, then the behaviour, then the command itself.
func (b backend) Exec(ctx context.Context, ref server.ContainerRef, command []string, streams server.Streams) (int, error) {
	c, err := b.findRunning(ctx, ref)
	if err != nil {
		return 0, err
	}
	if code, err := b.Hooks.exec(ctx, Exec{Pod: c.pod, Container: ref.Container, Command: command, Streams: streams}); !errors.Is(err, ErrNotHandled) {
		return code, err
	}
	if reply := c.declared.Reply(c.spec, c.role, command); reply != nil {
		go discard(streams.Stdin)
		return int(reply.ExitCode), errors.Join(write(streams, false, reply.Stdout), write(streams, true, reply.Stderr))
	}

	var program *script.Script
	understood := len(command) > 0 && script.Known(command[0])
	if interactive := streams.TTY && len(command) == 1 && slices.Contains([]string{"sh", "ash", "bash", "dash"}, path.Base(command[0])); interactive {
		return 0, errors.New("no process runs in a Backlot container, so it has no interactive shell; give the command, as in sh -c 'echo $HOME'")
	}
	if understood {
		if program, understood, err = c.environment.Exec(c.spec, command, gather(streams.Stdin), b.Clock.Now()); err != nil {
			return 0, err
		}
	}
	if !understood {
		return 0, fmt.Errorf("no process runs in a Backlot container, and nothing scripts the command %.200q; give it a reply under `exec` in a PodBehavior", command)
	}
	return b.play(ctx, c, program, streams)
}

func (b backend) findRunning(ctx context.Context, ref server.ContainerRef) (container, error) {
	c, err := b.find(ctx, ref)
	if err == nil && c.status.State.Running == nil {
		err = fmt.Errorf("container %q in pod %q is not running", ref.Container, ref.Pod)
	}
	return c, err
}

// play gives a command's output at its own pace.
func (b backend) play(ctx context.Context, c container, program *script.Script, streams server.Streams) (int, error) {
	for at := time.Duration(0); ; {
		for chunk := range program.Output(at, at) {
			if err := write(streams, chunk.Stderr, chunk.Text); err != nil {
				return 0, err
			}
		}
		if at >= program.Duration {
			return int(program.ExitCode), nil
		}
		next, more := program.NextOutput(at)
		if !more {
			next = program.Duration
		}
		if !b.sleepWhileRunning(ctx, c, next-at) {
			return lifecycle.CodeKilled, ctx.Err()
		}
		at = next
	}
}

// Attach implements server.Backend. It gives the log from now on. On a terminal, Ctrl-C or Ctrl-D detaches.
func (b backend) Attach(parent context.Context, ref server.ContainerRef, streams server.Streams) (int, error) {
	if _, err := b.findRunning(parent, ref); err != nil {
		return 0, err
	}
	ctx, detach := context.WithCancel(parent)
	defer detach()
	log, err := b.Logs(ctx, ref, false)
	if err != nil || log.Later == nil {
		return 0, err
	}
	if streams.TTY {
		if err := write(streams, false, "No process runs in a Backlot container. Press Ctrl-D to detach.\n"); err != nil {
			return 0, err
		}
		go func() {
			defer detach()
			_, _ = io.Copy(untilKeys("\x03\x04"), streams.Stdin)
		}()
	} else {
		go discard(streams.Stdin)
	}
	for line := range log.Later {
		if err := write(streams, line.Stderr, line.Text+"\n"); err != nil {
			return 0, err
		}
	}
	return 0, parent.Err()
}

// untilKeys is a writer that fails at any of these keys.
type untilKeys string

func (keys untilKeys) Write(typed []byte) (int, error) {
	if bytes.ContainsAny(typed, string(keys)) {
		return 0, io.EOF
	}
	return len(typed), nil
}

func write(streams server.Streams, stderr bool, text string) error {
	out := streams.Stdout
	if stderr {
		out = streams.Stderr
	}
	if streams.TTY {
		text = strings.ReplaceAll(text, "\n", "\r\n")
	}
	if text == "" {
		return nil
	}
	_, err := io.WriteString(out, text)
	return err
}

func discard(in io.Reader) { _, _ = io.Copy(io.Discard, in) }

// gather returns the input up to its end or its first long pause, and discards the rest.
func gather(in io.Reader) (input []byte) {
	pieces, done := make(chan []byte), make(chan struct{})
	defer close(done)
	go func() {
		defer discard(in)
		defer close(pieces)
		for {
			piece := make([]byte, 32<<10)
			n, err := in.Read(piece)
			select {
			case pieces <- piece[:n]:
			case <-done:
				return
			}
			if err != nil {
				return
			}
		}
	}()
	// One byte over the limit is enough for the command not to be understood.
	for len(input) <= maxStdin {
		select {
		case piece, open := <-pieces:
			if !open {
				return input
			}
			input = append(input, piece...)
		case <-time.After(stdinPatience):
			return input
		}
	}
	return input
}
