package link_test

import (
	"context"
	"errors"
	"io"
	"net"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/backlot-testbed/backlot/internal/link"
)

func TestOnlyThoseWithTheSecretGetThrough(t *testing.T) {
	g := NewWithT(t)
	listener, err := link.Listen()
	g.Expect(err).NotTo(HaveOccurred())
	defer listener.Close()
	calls := listener.Answer(t.Context(), func(_ context.Context, call *link.Call) (net.Conn, error) {
		if call.Target != "known:1" {
			return nil, errors.New("no one\nis there")
		}
		return nil, nil
	})
	known := link.Call{Kind: link.Kubelet, Target: "known:1"}

	g.Expect(link.Address{Port: listener.Address.Port, Secret: "guess"}.Dial(t.Context(), known)).Error().To(MatchError("Unauthorized"))
	g.Expect(listener.Address.Dial(t.Context(), link.Call{Kind: link.Kubelet, Target: "other:1"})).Error().To(MatchError("no one is there"))

	near, err := listener.Address.Dial(t.Context(), known)
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(io.WriteString(near, "hello")).Error().NotTo(HaveOccurred())
	g.Expect(near.Close()).To(Succeed())
	far, err := calls.Accept()
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(io.ReadAll(far)).To(BeEquivalentTo("hello"))
}
