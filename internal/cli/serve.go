package cli

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"os"
	"os/signal"
	"sync/atomic"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/backlot-testbed/backlot/internal/cluster"
	"github.com/backlot-testbed/backlot/internal/control"
)

// newServe is the other end of control.StartChild.
func newServe() *cobra.Command {
	return &cobra.Command{
		Use:    control.ServeCommand,
		Hidden: true,
		Args:   cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			// The parent may be gone by the time of a write.
			signal.Ignore(syscall.SIGPIPE)
			parent := &pipe{events: json.NewEncoder(command.OutOrStdout())}
			if err := parent.serve(command.Context(), command.InOrStdin()); err != nil {
				parent.send(control.Event{Error: err.Error()})
				return exitCode(1)
			}
			return nil
		},
	}
}

type pipe struct {
	events *json.Encoder
	ready  atomic.Bool
}

func (p *pipe) serve(ctx context.Context, in io.Reader) (err error) {
	var request control.Request
	input := json.NewDecoder(in)
	if err := input.Decode(&request); err != nil {
		return err
	}
	if err := control.CheckProtocol(request.Protocol); err != nil {
		return err
	}
	ctx, stop := untilSignalled(ctx)
	defer stop()
	var kept atomic.Bool
	go func() {
		// All that can follow is control.Child.Keep.
		var keep bool
		_ = input.Decode(&keep)
		if kept.Store(keep); request.Scratch != "" && !keep || !p.ready.Load() {
			stop()
		}
	}()
	err = cluster.Run(ctx, request, p)
	if request.Scratch != "" && !kept.Load() && ctx.Err() != nil {
		return errors.Join(err, os.RemoveAll(request.Scratch))
	}
	return err
}

func (p *pipe) Progress(message string) { p.send(control.Event{Progress: message}) }

func (p *pipe) Ready() {
	p.ready.Store(true)
	p.send(control.Event{Ready: true})
}

// send fails only when no one is left to tell.
func (p *pipe) send(event control.Event) { _ = p.events.Encode(event) }
