package server

import (
	"encoding/json"
	"fmt"
	"net/http"
	"strconv"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/cri-streaming/pkg/streaming/remotecommand"
	"k8s.io/streaming/pkg/httpstream/wsstream"
)

// serveV5 speaks the WebSocket protocol in which a client can close stdin. The streaming
// library stops at version 4, since a real kubelet translates version 5 to SPDY.
func (s session) serveV5(w http.ResponseWriter, r *http.Request) {
	kinds := []wsstream.ChannelType{
		remotecommand.StreamStdIn:  wsstream.IgnoreChannel,
		remotecommand.StreamStdOut: wsstream.WriteChannel,
		remotecommand.StreamStdErr: wsstream.WriteChannel,
		remotecommand.StreamErr:    wsstream.WriteChannel,
		remotecommand.StreamResize: wsstream.IgnoreChannel,
	}
	if s.options.Stdin {
		kinds[remotecommand.StreamStdIn] = wsstream.ReadChannel
	}
	conn := wsstream.NewConn(map[string]wsstream.ChannelProtocolConfig{
		remotecommand.StreamProtocolV5Name: {Binary: true, Channels: kinds},
	})
	conn.SetIdleTimeout(idleTimeout)
	_, channels, err := conn.Open(w, r)
	if err != nil {
		// The failed handshake has already answered the client.
		return
	}
	defer func() { _ = conn.Close() }()

	code, err := s.run(r.Context(), channels[remotecommand.StreamStdIn], channels[remotecommand.StreamStdOut], channels[remotecommand.StreamStdErr])
	_ = json.NewEncoder(channels[remotecommand.StreamErr]).Encode(outcome(code, err))
}

func outcome(code uint8, err error) metav1.Status {
	switch {
	case err != nil:
		return apierrors.NewInternalError(err).Status()
	case code != 0:
		return metav1.Status{
			Status:  metav1.StatusFailure,
			Reason:  remotecommand.NonZeroExitCodeReason,
			Message: fmt.Sprintf("exit code %d", code),
			Details: &metav1.StatusDetails{Causes: []metav1.StatusCause{
				{Type: remotecommand.ExitCodeCauseType, Message: strconv.Itoa(int(code))},
			}},
		}
	}
	return metav1.Status{Status: metav1.StatusSuccess}
}
