package cluster

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"net"
	"strconv"
	"syscall"

	"k8s.io/client-go/util/retry"

	"github.com/backlot-testbed/backlot/internal/folder"
)

// A port that must stay the same lies below those that the kernel hands to outgoing connections.
const firstPort, portCount = 20000, 10000

// listen binds the API server's port, and records it in a new folder.
func listen(dir *folder.Folder, throwaway bool) (net.Listener, error) {
	on := func(port int) (net.Listener, error) { return net.Listen("tcp4", "127.0.0.1:"+strconv.Itoa(port)) }
	if throwaway {
		return on(0)
	}
	if port := dir.Record.Port; port != 0 {
		var listener net.Listener
		inUse := func(err error) bool { return errors.Is(err, syscall.EADDRINUSE) }
		err := retry.OnError(folder.Handover, inUse, func() (err error) {
			listener, err = on(port)
			return err
		})
		if inUse(err) {
			return nil, fmt.Errorf("the cluster in %s has port %d, which another program is using", dir.Path, port)
		}
		return listener, err
	}
	for attempt := 1; ; attempt++ {
		dir.Record.Port = firstPort + rand.IntN(portCount)
		if listener, err := on(dir.Record.Port); !errors.Is(err, syscall.EADDRINUSE) || attempt == 100 {
			return listener, err
		}
	}
}
