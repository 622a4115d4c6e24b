// Package link carries the API server's calls to simulated addresses over to the
// process that simulates them. A connection opens with one line each way: the secret
// and what is wanted, and then an empty line or the reason for a refusal.
package link

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"strings"
	"time"
)

const (
	greetingTimeout = 10 * time.Second
	maxLine         = 1024
)

// Kind is what a call wants to reach.
type Kind string

// The kinds of call.
const (
	// Kubelet is the kubelet's server at a Node's address.
	Kubelet Kind = "kubelet"
	// Proxy is whatever listens at a pod's address.
	Proxy Kind = "proxy"
	// Metrics is the metrics API.
	Metrics Kind = "metrics"
)

// Call is what a connection was opened for.
type Call struct {
	Kind   Kind
	Target string
}

// Address is where a Listener is, and the secret that it wants.
type Address struct {
	Port   int    `json:"port"`
	Secret string `json:"secret"`
}

// Dial opens a connection for a call. It never goes further than loopback.
func (a Address) Dial(ctx context.Context, call Call) (net.Conn, error) {
	conn, err := (&net.Dialer{}).DialContext(ctx, "tcp4", fmt.Sprint("127.0.0.1:", a.Port))
	if err != nil {
		return nil, err
	}
	refusal := ""
	if err = errors.Join(conn.SetDeadline(time.Now().Add(greetingTimeout)), writeLine(conn, a.Secret, string(call.Kind), call.Target)); err == nil {
		refusal, err = readLine(conn)
	}
	if refusal != "" {
		err = errors.New(refusal)
	}
	if err = cmp.Or(err, conn.SetDeadline(time.Time{})); err != nil {
		_ = conn.Close()
		return nil, err
	}
	return conn, nil
}

func writeLine(conn net.Conn, words ...string) error {
	_, err := fmt.Fprintf(conn, "%.900s\n", strings.ReplaceAll(strings.Join(words, " "), "\n", " "))
	return err
}

// readLine reads no further than the line, since what follows is someone else's.
func readLine(conn net.Conn) (string, error) {
	var line []byte
	for next := make([]byte, 1); len(line) < maxLine; line = append(line, next[0]) {
		if _, err := io.ReadFull(conn, next); err != nil || next[0] == '\n' {
			return string(line), err
		}
	}
	return "", errors.New("the line is too long")
}
