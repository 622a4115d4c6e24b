package server

import (
	"context"
	"io"
	"iter"
	"net"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"
)

// Backend knows what runs on the nodes. The context of each call ends when the
// client goes away. An API status error chooses the HTTP code, unless the
// connection is already upgraded, as it is for Exec, Attach and Dial.
type Backend interface {
	// Pods returns the pods bound to a node. The server does not change them.
	Pods(ctx context.Context, node string) ([]*corev1.Pod, error)
	// Logs returns the log of a container's latest run, or of the one before it.
	Logs(ctx context.Context, container ContainerRef, previous bool) (Log, error)
	// Exec runs a command to its end. An error means that it has no exit code.
	Exec(ctx context.Context, container ContainerRef, command []string, streams Streams) (exitCode int, err error)
	// Attach connects streams to a container until it ends.
	Attach(ctx context.Context, container ContainerRef, streams Streams) (exitCode int, err error)
	// Dial connects to a port of a pod. Only a connection that has a CloseWrite method
	// can be half-closed; any other is closed a second after the client stops sending.
	Dial(ctx context.Context, pod types.NamespacedName, port int32) (net.Conn, error)
	// Usage samples a node and its running pods.
	Usage(ctx context.Context, node string) (NodeUsage, error)
}

// ContainerRef names a container. Node is the one that the request was addressed
// to, and is empty if that is unknown.
type ContainerRef struct {
	Node, Namespace, Pod, Container string
}

// Log is the output of one run of a container.
type Log struct {
	// Lines is what has been written so far, oldest first. The server does not change it.
	Lines []Line
	// Later yields what follows Lines, until the run ends or the context given to Logs
	// does. It is called only for a client that follows, and may be nil.
	Later iter.Seq[Line]
}

// Line is one line of a log.
type Line struct {
	Time time.Time
	// Text does not include the newline.
	Text   string
	Stderr bool
}

// Streams are a process's standard streams. None is nil: those that the client did
// not ask for are empty or discard what they get.
type Streams struct {
	// Stdin holds as much unread input as a pipe does. Past that, the client is held
	// up, and its departure goes unnoticed until more is read.
	Stdin          io.Reader
	Stdout, Stderr io.Writer
	// TTY is set if the client asked for a terminal. Stderr is then Stdout.
	TTY bool
}
