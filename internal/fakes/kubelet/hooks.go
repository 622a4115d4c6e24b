package kubelet

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"

	corev1 "k8s.io/api/core/v1"

	"github.com/backlot-testbed/backlot/internal/fakes/kubelet/server"
	"github.com/backlot-testbed/backlot/internal/fakes/network"
)

// Hooks is where a test in the kubelet's own process takes part. The zero value has none.
type Hooks struct {
	Switchboard network.Switchboard

	mu    sync.Mutex
	execs []*ExecHandler
}

// Exec is a command that someone runs in a container.
type Exec struct {
	Pod       *corev1.Pod
	Container string
	Command   []string
	server.Streams
}

// ExecHandler runs a command to its end, or returns ErrNotHandled before it touches the streams.
type ExecHandler func(context.Context, Exec) (exitCode int, err error)

// ErrNotHandled passes a command on.
var ErrNotHandled = errors.New("the command is not handled")

// OnExec adds a handler, ahead of those that are there.
func (h *Hooks) OnExec(handler ExecHandler) (remove func()) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.execs = append([]*ExecHandler{&handler}, h.execs...)
	return func() {
		h.mu.Lock()
		defer h.mu.Unlock()
		h.execs = slices.DeleteFunc(slices.Clone(h.execs), func(other *ExecHandler) bool { return other == &handler })
	}
}

func (h *Hooks) exec(ctx context.Context, exec Exec) (code int, err error) {
	h.mu.Lock()
	handlers := h.execs
	h.mu.Unlock()
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("the test's exec handler panicked: %v", cause)
		}
	}()
	for _, handler := range handlers {
		if code, err := (*handler)(ctx, exec); !errors.Is(err, ErrNotHandled) {
			return code, err
		}
	}
	return 0, ErrNotHandled
}
