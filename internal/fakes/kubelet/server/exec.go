package server

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"os"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/cri-streaming/pkg/streaming/remotecommand"
	"k8s.io/streaming/pkg/httpstream/wsstream"
	utilexec "k8s.io/utils/exec"
)

// process is what a client's streams are connected to: a command or a container.
type process func(context.Context, Streams) (exitCode int, err error)

func (s *server) exec(w http.ResponseWriter, r *http.Request) error {
	container, command := s.containerOf(r), r.URL.Query()[corev1.ExecCommandParam]
	if len(command) == 0 {
		return apierrors.NewBadRequest("exec needs a command")
	}
	return serveProcess(w, r, func(ctx context.Context, streams Streams) (int, error) {
		return s.backend.Exec(ctx, container, command, streams)
	})
}

func (s *server) attach(w http.ResponseWriter, r *http.Request) error {
	container := s.containerOf(r)
	return serveProcess(w, r, func(ctx context.Context, streams Streams) (int, error) {
		return s.backend.Attach(ctx, container, streams)
	})
}

func serveProcess(w http.ResponseWriter, r *http.Request, run process) error {
	options, err := remotecommand.NewOptions(r)
	if err != nil {
		return apierrors.NewBadRequest(err.Error())
	}
	session := session{options: *options, process: run}
	if wsstream.IsWebSocketRequestWithStreamCloseProtocol(r) {
		session.serveV5(w, r)
		return nil
	}
	// Attach goes this way too: the wire protocol is the same, and ServeAttach drops exit codes.
	remotecommand.ServeExec(w, r, session, "", "", "", nil, options,
		idleTimeout, remotecommand.DefaultStreamCreationTimeout, remotecommand.SupportedStreamingProtocols)
	return nil
}

// session is one exec or attach, on whichever protocol.
type session struct {
	options remotecommand.Options
	process process
}

// ExecInContainer implements remotecommand.Executor.
func (s session) ExecInContainer(ctx context.Context, _, _, _ string, _ []string,
	stdin io.Reader, stdout, stderr io.WriteCloser, _ bool, resize <-chan remotecommand.TerminalSize, _ time.Duration,
) error {
	if resize != nil {
		go func() {
			for range resize {
			}
		}()
	}
	code, err := s.run(ctx, stdin, stdout, stderr)
	if err == nil && code != 0 {
		return utilexec.CodeExitError{Code: int(code), Err: fmt.Errorf("exit code %d", code)}
	}
	return err
}

// run cuts the exit code to eight bits, as Linux does and clients demand.
func (s session) run(ctx context.Context, stdin io.Reader, stdout, stderr io.Writer) (uint8, error) {
	streams := Streams{Stdin: strings.NewReader(""), Stdout: io.Discard, Stderr: io.Discard, TTY: s.options.TTY}
	if s.options.Stdout && stdout != nil {
		streams.Stdout = stdout
	}
	if s.options.TTY {
		streams.Stderr = streams.Stdout
	} else if s.options.Stderr && stderr != nil {
		streams.Stderr = stderr
	}
	if s.options.Stdin && stdin != nil {
		// The pipe's buffer keeps the connection moving while the process ignores its input.
		reader, writer, err := os.Pipe()
		if err != nil {
			return 0, fmt.Errorf("opening stdin: %w", err)
		}
		// The context ends no later than the request does.
		context.AfterFunc(ctx, func() { _ = reader.Close() })
		go pour(writer, stdin, func() { _ = writer.Close() })
		streams.Stdin = reader
	}
	code, err := s.process(ctx, streams)
	return uint8(code), err
}
