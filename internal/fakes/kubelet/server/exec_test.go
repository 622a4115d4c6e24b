package server_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/remotecommand"
	"k8s.io/client-go/util/exec"

	"github.com/backlot-testbed/backlot/internal/fakes/kubelet/server"
)

const spdy, webSocketV4, webSocketV5 = "SPDY", "v4.channel.k8s.io", "v5.channel.k8s.io"

func forProtocols(t *testing.T, test func(t *testing.T, g *WithT, protocol string), protocols ...string) {
	for _, protocol := range protocols {
		t.Run(protocol, func(t *testing.T) { test(t, NewWithT(t), protocol) })
	}
}

func stream(ctx context.Context, protocol, address string, options remotecommand.StreamOptions) error {
	target, err := url.Parse(address)
	if err != nil {
		return err
	}
	config := &rest.Config{Host: target.Host}
	var executor remotecommand.Executor
	if protocol == spdy {
		executor, err = remotecommand.NewSPDYExecutor(config, http.MethodPost, target)
	} else {
		executor, err = remotecommand.NewWebSocketExecutorForProtocols(config, http.MethodGet, address, protocol)
	}
	if err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	return executor.StreamWithContext(ctx, options)
}

func TestOutputAndExitCode(t *testing.T) {
	forProtocols(t, func(t *testing.T, g *WithT, protocol string) {
		address := serve(t, backend{run: func(_ context.Context, ref server.ContainerRef, command []string, s server.Streams) (int, error) {
			_, _ = io.Copy(s.Stdout, s.Stdin)
			_, _ = fmt.Fprintf(s.Stdout, "%q", command)
			_, _ = fmt.Fprint(s.Stderr, ref)
			return 3, nil
		}})
		for path, want := range map[string]string{
			"/exec/shop/web/app?output=1&error=1&command=echo&command=a+b": `["echo" "a b"]`,
			"/attach/shop/web/app?output=1&error=1":                        `[]`,
		} {
			var stdout, stderr bytes.Buffer
			err := stream(t.Context(), protocol, address+path, remotecommand.StreamOptions{Stdout: &stdout, Stderr: &stderr})
			g.Expect(err).To(And(BeAssignableToTypeOf(exec.CodeExitError{}), HaveField("Code", 3)))
			g.Expect(stdout.String()).To(Equal(want))
			g.Expect(stderr.String()).To(Equal(fmt.Sprint(web)))
		}
	}, spdy, webSocketV4, webSocketV5)
}

func TestStdinIsReadToItsEnd(t *testing.T) {
	forProtocols(t, func(t *testing.T, g *WithT, protocol string) {
		address := serve(t, backend{run: func(_ context.Context, _ server.ContainerRef, _ []string, s server.Streams) (int, error) {
			_, err := io.Copy(s.Stdout, s.Stdin)
			return 0, err
		}})
		input := strings.Repeat("line\n", 100_000)
		var stdout bytes.Buffer
		g.Expect(stream(t.Context(), protocol, address+"/exec/shop/web/app?input=1&output=1&command=cat",
			remotecommand.StreamOptions{Stdin: strings.NewReader(input), Stdout: &stdout})).To(Succeed())
		g.Expect(stdout.String()).To(Equal(input))
	}, spdy, webSocketV5)
}

func TestBackendErrorReachesTheClient(t *testing.T) {
	forProtocols(t, func(t *testing.T, g *WithT, protocol string) {
		address := serve(t, backend{run: func(context.Context, server.ContainerRef, []string, server.Streams) (int, error) {
			return 0, errors.New("nothing answers ls")
		}})
		stdin, neverWritten := io.Pipe()
		defer func() { _ = neverWritten.Close() }()
		g.Expect(stream(t.Context(), protocol, address+"/exec/shop/web/app?input=1&output=1&command=ls",
			remotecommand.StreamOptions{Stdin: stdin, Stdout: io.Discard})).To(MatchError(HaveSuffix("nothing answers ls")))
	}, spdy, webSocketV4, webSocketV5)
}

// resizer resizes a terminal many times, and only then ends its input.
type resizer struct {
	left  int
	stdin io.Closer
}

func (r *resizer) Next() *remotecommand.TerminalSize {
	if r.left--; r.left < 0 {
		_ = r.stdin.Close()
		return nil
	}
	return &remotecommand.TerminalSize{Width: 80, Height: 24}
}

func TestTerminalMergesOutputAndSurvivesResizing(t *testing.T) {
	forProtocols(t, func(t *testing.T, g *WithT, protocol string) {
		address := serve(t, backend{run: func(_ context.Context, _ server.ContainerRef, _ []string, s server.Streams) (int, error) {
			_, _ = io.Copy(io.Discard, s.Stdin)
			_, err := fmt.Fprint(s.Stderr, "tty: ", s.TTY)
			return 0, err
		}})
		stdin, keyboard := io.Pipe()
		var stdout bytes.Buffer
		g.Expect(stream(t.Context(), protocol, address+"/attach/shop/web/app?input=1&output=1&tty=1", remotecommand.StreamOptions{
			Stdin: stdin, Stdout: &stdout, Tty: true, TerminalSizeQueue: &resizer{left: 500, stdin: keyboard},
		})).To(Succeed())
		g.Expect(stdout.String()).To(Equal("tty: true"))
	}, spdy, webSocketV5)
}

func TestLeavingEndsAProcessThatIgnoresItsInput(t *testing.T) {
	forProtocols(t, func(t *testing.T, g *WithT, protocol string) {
		started, ended := make(chan struct{}), make(chan struct{})
		address := serve(t, backend{run: func(ctx context.Context, _ server.ContainerRef, _ []string, _ server.Streams) (int, error) {
			close(started)
			<-ctx.Done()
			close(ended)
			return 0, nil
		}})
		ctx, leave := context.WithCancel(t.Context())
		stdin, keyboard := io.Pipe()
		defer func() { _ = keyboard.Close() }()
		go func() {
			<-started
			_, _ = io.WriteString(keyboard, "hello?")
			_, _ = io.WriteString(keyboard, "anyone?")
			leave()
		}()
		g.Expect(stream(ctx, protocol, address+"/attach/shop/web/app?input=1&output=1",
			remotecommand.StreamOptions{Stdin: stdin, Stdout: io.Discard})).To(MatchError(context.Canceled))
		g.Eventually(ended, patience).Should(BeClosed())
	}, spdy, webSocketV4, webSocketV5)
}

func TestShutdownIsNotMistakenForSuccess(t *testing.T) {
	forProtocols(t, func(t *testing.T, g *WithT, protocol string) {
		running, shutDown := context.WithCancel(t.Context())
		defer shutDown()
		address := serveUntil(running, t, backend{run: func(ctx context.Context, _ server.ContainerRef, _ []string, _ server.Streams) (int, error) {
			shutDown()
			<-ctx.Done()
			return 0, errors.New("shutting down")
		}})
		g.Expect(stream(t.Context(), protocol, address+"/attach/shop/web/app?output=1",
			remotecommand.StreamOptions{Stdout: io.Discard})).To(MatchError(HaveSuffix("shutting down")))
	}, spdy, webSocketV5)
}
