package server_test

import (
	"bufio"
	"context"
	"errors"
	"io"
	"net/http"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/backlot-testbed/backlot/internal/fakes/kubelet/server"
)

const webLogs = "/containerLogs/shop/web/app?"

func storedLogs(_ context.Context, ref server.ContainerRef, previous bool) (server.Log, error) {
	switch {
	case ref.Container == "waiting":
		return server.Log{}, apierrors.NewBadRequest("waiting to start")
	case ref.Container == "broken":
		return server.Log{}, errors.New("no disk")
	case ref != web:
		return server.Log{}, apierrors.NewNotFound(corev1.Resource("pods"), ref.Pod)
	case previous:
		return server.Log{Lines: []server.Line{{Time: now, Text: "crashed"}}}, nil
	}
	return server.Log{
		Lines: []server.Line{
			{Time: now.Add(-time.Minute), Text: "one"},
			{Time: now.Add(-5 * time.Second), Text: "two", Stderr: true},
			{Time: now, Text: "three"},
		},
		Later: func(yield func(server.Line) bool) { yield(server.Line{Time: now, Text: "four"}) },
	}, nil
}

func TestLogOptions(t *testing.T) {
	g := NewWithT(t)
	url := serve(t, backend{logs: storedLogs}) + webLogs
	for query, want := range map[string]string{
		"":                                 "one\ntwo\nthree\n",
		"follow=true":                      "one\ntwo\nthree\nfour\n",
		"previous=true&follow=true":        "crashed\n",
		"tailLines=2":                      "two\nthree\n",
		"tailLines=9":                      "one\ntwo\nthree\n",
		"tailLines=0&follow=true":          "four\n",
		"sinceSeconds=5":                   "two\nthree\n",
		"sinceSeconds=9223372036854775807": "one\ntwo\nthree\n",
		"sinceTime=2026-01-02T03:04:01Z":   "three\n",
		"limitBytes=6":                     "one\ntw",
		"limitBytes=16&follow=true":        "one\ntwo\nthree\nfo",
		"timestamps=true&tailLines=1":      "2026-01-02T03:04:05.000000000Z three\n",
		"timestamps=true&limitBytes=4":     "2026",
		"stream=Stdout":                    "one\nthree\n",
		"stream=Stderr&limitBytes=3":       "two",
	} {
		g.Expect(string(getBody(t, url+query))).To(Equal(want), query)
	}
}

func TestBadLogOptions(t *testing.T) {
	g := NewWithT(t)
	url := serve(t, backend{}) + webLogs
	for _, query := range []string{"tailLines=many", "follow=perhaps", "sinceTime=noon"} {
		g.Expect(get(t, url+query)).To(HaveHTTPStatus(http.StatusBadRequest), query)
	}
	for _, query := range []string{
		"tailLines=-1", "limitBytes=0", "sinceSeconds=0", "stream=Both",
		"sinceSeconds=1&sinceTime=2026-01-02T03:04:01Z", "stream=Stdout&tailLines=1",
	} {
		g.Expect(get(t, url+query)).To(HaveHTTPStatus(http.StatusUnprocessableEntity), query)
	}
}

func TestLogErrors(t *testing.T) {
	g := NewWithT(t)
	url := serve(t, backend{logs: storedLogs}) + "/containerLogs/shop/"
	g.Expect(get(t, url+"gone/app")).To(And(HaveHTTPStatus(http.StatusNotFound), HaveHTTPBody(`pods "gone" not found`)))
	g.Expect(get(t, url+"web/waiting")).To(And(HaveHTTPStatus(http.StatusBadRequest), HaveHTTPBody("waiting to start")))
	g.Expect(get(t, url+"web/broken")).To(And(HaveHTTPStatus(http.StatusInternalServerError), HaveHTTPBody("no disk")))
}

func TestFollowDeliversEachLineAsItComes(t *testing.T) {
	g := NewWithT(t)
	written := make(chan string, 1)
	url := serve(t, backend{logs: func(ctx context.Context, _ server.ContainerRef, _ bool) (server.Log, error) {
		return server.Log{Later: func(yield func(server.Line) bool) {
			for {
				select {
				case text, running := <-written:
					if !running || !yield(server.Line{Time: now, Text: text}) {
						return
					}
				case <-ctx.Done():
					return
				}
			}
		}}, nil
	}})

	body := bufio.NewReader(get(t, url+webLogs+"follow=true").Body)
	for _, text := range []string{"one", "two"} {
		written <- text
		g.Expect(body.ReadString('\n')).To(Equal(text + "\n"))
	}
	close(written)
	g.Expect(io.ReadAll(body)).To(BeEmpty())
}
